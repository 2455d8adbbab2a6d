import { phrases } from "./phrases.ts";

/** The parts that cold sales mail is made of. A customer may use any one of them. */
const PARTS = [
  // What the writer sells.
  phrases(
    "(we|i) (help|work with|speciali[sz]e|offer|provide|partner with|build|'ve helped|have helped|helped|can (get|help|save|cut))|(we've|i've) helped|we (get|bring|deliver|generate|supply|make it)|i (run|lead|am with|'m with) |available (now|immediately)|ready to start|your (\\w+ )?needs|our (platform|software|tool|solution|agency|service|clients|customers|product|app|team of|ai)s?|wir (helfen|unterstützen|bieten)|unsere (lösung|software|plattform|kunden)|nous (aidons|accompagnons|proposons)|notre (solution|plateforme|agence)|ayudamos|ofrecemos|nuestra (solución|plataforma|agencia)|aiutiamo|offriamo|ajudamos|oferecemos|wij helpen|vi hjälper|autamme|pomagamy|oferujemy|мы (помогаем|предлагаем)|弊社(の)?(サービス|では)|我们(提供|帮助)",
  ),
  // Who else has bought it.
  phrases(
    "trusted by|(similar|other|\\d\\d+\\+?) (\\w+ )?(companies|firms|businesses|brands|teams|practices|agencies|owners)|a similar \\w+|case stud(y|ies)|like yours|font confiance|vertrauen (uns|bereits|auf uns)|confían en|confiam|wie (ihre[sm]?|sie)|comme (le|la) vôtre|como (el|la) (suy|tuy|vuestr)[oa]|come (il|la) (vostr|su)[oa]|como (a sua|o seu)|zoals (die van )?(u|jullie)|導入(実績|事例)",
  ),
  // How the reader was picked.
  phrases(
    "(i|we) (noticed|was (looking at|browsing))|(came|stumbled) (across|upon|on)|(saw|noticed|see) (that )?(you're|you are|you have|you just|your)|love what you|congrats on|your (profile|background|linkedin|online presence)|reach(ing)? out|impressed|(right|best) person|who (handles|looks after|is in charge)|are you (happy|satisfied|still (using|paying|doing)|struggling|tired)|your current (provider|supplier|\\w+ (provider|supplier|software|system))|aufgefallen|auf (sie|ihre?[nm]?) .{0,30}(gestoßen|aufmerksam)|richtige\\w? ansprechpartner|j'ai (remarqué|vu que|découvert)|bonne personne|he (visto|notado) que|ho (notato|visto) che|(notei|vi|percebi) que|ik zag dat|jag såg att|huomasin|zauważył\\w+|заметил|突然のご連絡",
  ),
  // What is to be gained.
  phrases(
    "\\d+ ?%|\\d+x|double|triple|more (leads|bookings|customers|clients|sales|patients|traffic|reviews|enquiries)|leads|seo|roi|revenue|pipeline|conversions?|page (one|\\d)|first page|rank(ing)?s?|grow(th)?|boost|streamline|automate|(save|cut|reduce) (\\w+ ){0,2}(time|hours|money|costs?|bills?)|(your|booking|accounting|management) software|outsourc\\w+|offshore|(new|exciting|exclusive) (opportunit\\w+|role)|pre-?approved|google|umsatz|neukunden|chiffre d'affaires|más (clientes|ventas)|mais (clientes|vendas)|più clienti|削減|集客",
  ),
  // The small first step.
  phrases(
    "(10|15|20|30|ten|fifteen|twenty|few)[- ]?(min\\w*|分|dakika|menit|минут)|(quick|short|brief|intro|discovery) (call|chat|demo|question)|worth a|open to|(hop|jump) on|(a|eine|une|una|uma) d[eé]mo\\w*|free (audit|trial|consultation|report|sample|review|assessment)|no[- ]obligation|my calendar|book a (time|slot)|(interested|curious)\\?|unverbindlich\\w*|kurzes (gespräch|telefonat)|kostenlose?[nrs]?|gratuite?|offerte?|gratis|gratuit[ao]|vous appeler|llamarle|sans engagement|sin compromiso|senza impegno|sem compromisso|vrijblijvend\\w*|無料",
  ),
  // The next step of a sequence.
  phrases(
    "bump(ing)?|top of your inbox|circl(e|ing) back|(got|get|getting) buried|(my|last) (last|previous) (e-?mail|note|message)|clos(e|ing) (your file|the loop)|last (try|attempt)|not interested|touch(ing)? base",
  ),
];

/** Whoever asks about the reader's prices or time is buying. */
const buys = phrases(
  "(a|your) (quote|quotation|estimate|price list)|your (rates?|prices?|fees?|availability|packages)|how much|do you (sell|stock|ship|deliver|take|offer|do)|recommended|(like|want|love) to (order|book|buy|hire|commission|invite|interview|feature|stock)",
);

/** How many parts of a sales pitch this folded text has. */
export const pitchPartsIn = (folded: string): number => (buys(folded) ? 0 : PARTS.filter((has) => has(folded)).length);
