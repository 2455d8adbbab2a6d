// Signs that something is wanted although nothing is asked. Each is too common to count as a request.
import { phrases, stems } from "./phrases.ts";
import { isReport } from "./remarks.ts";
import { setsDeadline } from "./times.ts";

const waits = phrases(
  "(?<!(no|all|everything|what|nothing|not|n't) (i |we |you )?)need(s|ed)?|waiting|awaiting|stuck|held up|blocked|missing|outstanding|chasing|still (no|not|have|has)|(not|n't) (yet )?(had|heard|received|arrived|seen|got|sure|working)|(can't|cannot|can not|unable to|won't be able to)(?! (wait|thank|believe|tell you))|without (your|it|the)|no way|never (got|received|arrived)|unless|otherwise|(until|once|before) (you|i|we)|when you|up to you|(is|are) yours|yours to|only you",
  "(?<!you)(would|'d) (like|love|prefer|rather|value)|keen (to|for)|hoping|interested in|looking for|wants?|should (talk|speak|meet|discuss)|propose|suggest|either|(for|pending) (your )?(approval|signature|review|comments?)|(comments|feedback|thoughts) (are )?welcome|you (prefer|think)|as soon as you|in your court|(say|give) the word|if (you agree|you're happy|you are happy|that suits|that works)|(?<!no )problem|damaged|wrong|broken|leaking|refund|complain\\w*|unhappy|disappointed|urgent(ly)?|overdue|unpaid|days (late|past)|mistake|twice",
  "(brauch|bräucht|benötig|fehl[et]|möcht|dringend|kaputt|defekt|warte[nt]? |besoin|faudrai|manque|attend(s|ons) |en attente|souhait(erai|ons|e (un|savoir|r))|aimerai|voudrai|necesit|quisiera|gustaría|esperando|sigo sin|sigue sin|precis[ao]|gostaria|queria|aguard|bisogn|vorre[im]|in attesa|aspett|nodig|ontbre|wacht|behöv|saknas|väntar|trenger|mangler|venter|brug for)\\w*|il faut|toujours pas|noch (nicht|kein\\w*)|falta\\w?|manca\\w{0,2}|serve|problem[aei]|problème",
  "(rückmeld|freigabe|unterschrift|vorschlag|schlage|votre (retour|accord|avis|validation)|ton (retour|avis)|(tu|su) (firma|respuesta|aprobación|visto bueno)|riscontro|attendo|assinatura|aprovação|hoor graag|akkoord|återkom|besked|podpis|allekirjoit|onay|подпи[сш]|согласу|ご検討|签字|审批)\\w*",
  "(tarvit|tarvis|puuttu|odot[at]|haluais|potrzeb|brakuj|czeka|chcia[lł]|potřeb|chybí|čeká|gerek|lazım|ihtiya|bekl[ie]|eksik|istiyor|perlu|butuh|menunggu|ditunggu|diharap|belum|nevoie|aștept|szükség)\\w*|нуж[не]|надо|жд[уе]|не хватает|хотел|потрібн|чека|χρειάζ|περιμέν|必要|お待ち|至急|困って|希望|需要|等待|无法|필요|기다리|نحتاج|أحتاج|بانتظار|צריך|מחכ|चाहिए",
);

/** A person lacks, wants or waits for something, or names a deadline. "Closed until Monday" is none. */
export const showsNeed = (folded: string): boolean => waits(folded) || (setsDeadline(folded) && !isReport(folded));

/** It is after a password or an account's details, or wants gift cards bought. */
export const isPhishing = phrases(
  "(need|buy|get|purchase|pick up) .{0,30}gift ?cards?.{0,200}(discreet\\w*|confidential|can't (talk|call)|in a meeting|codes|reimburse)",
  "(sign|log) ?in (and|to|with) .{0,30}(confirm|verify|view|open|release|password)|(confirm|verify|validate|enter|re-enter) your (\\w+ )?(password|credentials|login|identity|account|mailbox|(bank|card) details)",
  "(bestätigen|verifizieren) sie ihre? (passwort|konto|identität|\\w*daten)|(confirmez|vérifiez|saisissez) (votre|vos) (mot de passe|identi\\w+|compte|coordonnées)|(confirme|verifique|introduzc?a) (sus?|tus?|seus?|sua|os) (contraseña|senha|cuenta|conta|datos|dados)",
);

/** What a swindler is after, or opens with. It counts only on mail that has a caution. */
export const isBait = stems(
  "bank|account (details|number|below)|(new|different|another|other) account|iban|wire|transfer|remit|payment|pay |payroll|salary|direct deposit|funds|refund|gift ?card|voucher|password|log ?in|credential|bitcoin|crypto|discreet|confidential|at your desk|(a|quick) favou?r|are you (available|around)|(mobile|cell|whatsapp) number|can't (talk|take calls)",
  "konto|überweis|gutschein|passwort|virement|bancaire|banque|rib |carte cadeau|discrétion|cuenta|bancári|bonifico|rekening|tilinumero|przelew|hesa[bp]|сч[её]т|реквизит|перев[ое]д|口座|振込|送金|账户|汇款|转账|계좌|송금|حساب|تحويل",
);
