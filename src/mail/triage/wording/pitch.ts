import { phrases, stems } from "./phrases.ts";

/** A seller's opening question, or an offer that costs nothing. */
const opensSale = phrases(
  "(right|best) person|who (handles|looks after|is in charge)|are you (happy|satisfied|still (using|paying|doing)|struggling|tired)|your current (\\w+ )?(provider|supplier|software|system)|quick question|on your radar|have you (ever )?(thought about|considered)|are you paying|ok(ay)? (to|if i) send|love what you|big fan|(your (business|company)|you) qualif\\w+|richtige\\w? ansprechpartner|bonne personne",
  "(15|20|fifteen|twenty)[- ]?(min\\w*|分|dakika|menit|минут)|worth a|(hop|jump) on|(a|eine|une|una|uma) d[eé]mo\\w*|free (audit|trial|consultation|report|sample|review|assessment)|no[- ]obligation|my calendar|book a (time|slot)|(interested|curious)\\?|interested in (acquiring|learning|hearing|seeing)|you'd consider|unverbindlich\\w*|kostenlose?[nrs]?|gratuite?|gratis|gratuit[ao]|sans engagement|sin compromiso|senza impegno|sem compromisso|vrijblijvend\\w*|無料",
);

/** A seller's question asks leave to do something for the reader. A customer's asks the reader to do something. */
const offers = phrases(
  "(mind if|can|could|may|shall|should) (i|we) (send|share|run|show|call|drop|put|offer)|(want|like) (me|us) to|want to see|would you be interested|darf ich (ihnen|sie|dir)|puis-je (vous|te)|(le|te|les) (puedo|interesa\\w*)|puedo (enviar|llamar|mostrar)\\w*|posso (te |lhe |le )?(envi|mostr|mand|invi|chiam)\\w+|mag ik (u|je)|får jag|saanko|mogę (przesłać|zadzwonić|przedstawić)",
);

/** A seller's title or booking link, under the text. */
const signsAsSeller = phrases(
  "account executive|business development|sales (development|executive|manager|director|representative|consultant)|[sb]dr|(head of|vp,?( of)?) (sales|growth|partnerships)|(growth|partnerships?|outreach) (manager|lead|specialist)|recruitment consultant|talent (partner|scout)|calendly\\.com|meetings\\.hubspot|vertrieb\\w*|(ingénieur|responsable|chargée?) (commerciale?|d'affaires)|(ejecutiv|consultor|executiv)[oa]? (comercial|de (ventas|vendas|cuentas))",
);

/** The parts that cold sales mail is made of. A customer may use any one of them. */
const PARTS = [
  // What the writer sells.
  phrases(
    "(we|i) (help|work with|speciali[sz]e|offer|provide|partner with|build|'ve helped|have helped|helped|can (get|help|save|cut))|(we've|i've) helped|we (get|bring|deliver|generate|supply|make it)|we've built|competitive (rates|prices)|(start(s|ing)?|from just|as little as) (at|from) [$£€]|we are an? (\\w+ ){0,2}(manufacturer|supplier|provider|agency)|i represent|nous (équipons|réduisons|installons)|la nostra (azienda|soluzione|piattaforma)|wir (besetzen|vermitteln|übernehmen)|guest (post|article)|verified (contacts|leads|emails)|working capital|(i'm|we're|we are) (recruiting|hiring)|available (now|immediately)|ready to start|your (\\w+ )?needs|our (platform|software|tool|solution|agency|service|clients|customers|product|app|team of|ai)s?|wir (helfen|unterstützen|bieten)|unsere[rm]? (lösung|software|plattform|kunden)|nous (aidons|accompagnons|proposons)|notre (solution|plateforme|agence)|somos una (agencia|empresa) (de|especializada)|ayudamos|ofrecemos|nuestra (solución|plataforma|agencia)|aiutiamo|offriamo|ajudamos|oferecemos|wij (helpen|zorgen voor)|vi hjälper|autamme|pomagamy|oferujemy|мы (помогаем|предлагаем)|弊社(の)?(サービス|では)|我们(提供|帮助)",
  ),
  // Who else has bought it.
  phrases(
    "trusted by|most (of our \\w+|\\w+ (owners|firms|teams)|agencies|businesses|companies)|already (work with|look after|serve|use)|(similar|other|\\d\\d+\\+?) (\\w+ )?(companies|firms|businesses|brands|teams|practices|agencies|owners)|a similar \\w+|case stud(y|ies)|like yours|font confiance|vertrauen (uns|bereits|auf uns)|confían en|confiam|wie (ihre[sm]?|sie)|comme (le|la) vôtre|como (el|la) (suy|tuy|vuestr)[oa]|come (il|la) (vostr|su)[oa]|como (a sua|o seu)|zoals (die van )?(u|jullie)|導入(実績|事例)",
  ),
  // What is to be gained.
  phrases(
    "\\d+ ?%|\\d+x|double|triple|more (leads|bookings|customers|clients|sales|patients|traffic|reviews|enquiries)|leads|seo|roi|revenue|pipeline|conversions?|page (one|\\d)|first page|(your|search) rankings?|(grow|scale) your|overpaying|in (seconds|minutes)|plus equity|meer klanten|(suas|sus|tus|vos|le tue) (vendas|ventas|ventes|vendite)|costo zero|sparen|posicionamiento|boost|streamline|automate|(save|cut|reduce) (\\w+ ){0,2}(time|hours|money|costs?|bills?)|(your|booking|accounting|management) software|outsourc\\w+|offshore|(new|exciting|exclusive) role|opportunit(y|ies)(?! to)|pre-?approved|google|umsatz|neukunden|chiffre d'affaires|más (clientes|ventas)|mais (clientes|vendas)|più clienti|削減|集客",
  ),
  opensSale,
  // The next step of a sequence.
  phrases(
    "bump(ing)?|top of your inbox|circl(e|ing) back|(got|get|getting) buried|(my|last) (last|previous) (e-?mail|note|message)|clos(e|ing) (your file|the loop)|last (try|attempt)|not interested|touch(ing)? base",
  ),
];

/** How the reader was found, and a wish to talk. Customers and reporters write these too. */
const APPROACHES = [
  phrases(
    "(i|we) (noticed|was (looking at|browsing))|(came|stumbled) (across|upon|on)|(saw|noticed|see) (that )?(you're|you are|you have|you just|your)|congrats on|your (profile|background|linkedin|online presence|blog)|reach(ing)? out|impressed|aufgefallen|auf (sie|ihre?[nm]?) .{0,30}(gestoßen|aufmerksam)|j'ai (remarqué|vu que|découvert)|he (visto|notado) que|ho (notato|visto) che|(notei|vi|percebi) que|ik zag dat|jag såg att|huomasin|zauważył\\w+|заметил|突然のご連絡",
  ),
  phrases(
    "(10|30|ten|few)[- ]?min\\w*|(quick|short|brief|intro|discovery) (call|chat)|open to|(set up|schedule|book|arrange) a (call|chat|meeting)|pop in|un créneau|telefonat|un appuntamento|podemos (conversar|hablar|agendar)|we could (support|help)|kurze[ns] (gespräch|telefonat|austausch)|un (court |rapide )?échange|una (breve )?(llamada|chiamata|call)|uma (breve )?(conversa|ligação)|kennismak\\w+",
  ),
];

const enquires = stems(
  "quote|price|cost of|order|book(ed|ing for)|appointment|invoice|deliver|in stock|reference|interview|article|gave (me|us) your|(passed|given) (on )?your|suggested|my (son|daughter|wife|husband|mother|father|colleague|client)|our (order|wedding|office|event|staff)",
  "preis|kostet|bestell|rechnung|empfohlen|devis|tarif|commande|factur|recommand|presupuesto|precio|pedido|recom[ei]|preventivo|prezz|ordine|orçamento|preço|encomenda|offerte|prijs|bestel|pris|hinta|tilau|wycen|zamówi|koszt|fiyat|sipariş|harga|стоимост|заказ|見積|注文|报价|订单|견적",
);

/** Whoever asks about the reader's prices or time is buying. */
const buys = phrases(
  "(a|your) (quote|quotation|estimate|price list)|your (rates?|prices?|fees?|availability|packages)|how much|do you (sell|stock|ship|deliver|take|offer|do)|recommended|(i|we) (need|are looking for|am looking for)|(i'm|we're) looking for|(my )?(cv|resume) (is )?attached|my (cv|resume)|invit(e|ing) (you|bids|tenders)|keynote|speak at|(like|want|love) to (order|book|buy|hire|commission|invite|interview|feature|stock)",
);

/** It speaks of the reader's service, or of what its writer lacks or who sent them. */
export const isEnquiry = (said: string): boolean => buys(said) || enquires(said);

/** How many parts of a sales pitch a text has. An approach counts only beside another part. All three are folded. */
export function pitchPartsIn(said: string, asks: string, ending: string): number {
  const shown = [...PARTS.map((has) => has(said)), opensSale(asks) || offers(asks), signsAsSeller(ending)];
  const parts = buys(said) ? 0 : shown.filter(Boolean).length;
  return parts && parts + APPROACHES.filter((has) => has(said)).length;
}
