import { actionIn, isSettled } from "./actions.ts";
import { hasEnglish, isCourtesy, isFamiliar, isRequest, needsNoAnswer, phrases, stems } from "./phrases.ts";
import { ownSentences, shortened } from "./sentences.ts";
import { setsDeadline } from "./times.ts";

/** A notice says what it wants in its first sentences. Later ones are small print. */
const OPENING = 6;
const SHORT = 100;

const isTrouble = stems(
  "reject|refused|denied|declined|fail(ed|ure|ing|s)|unsuccessful|unable|(could not|couldn't|cannot|can't|can no longer)|on (hold|pause)|paused|cancell?ed|missing|(?<!you )missed|incomplete|outstanding|(problem|issue) with|expir(es|ed|ing)|lapse|urgent|blocked|frozen|restricted|stopped|offline|silent|error|invalid|mismatch|(does not|doesn't) match|(did not|didn't) (match|run|complete|finish|go)|is held|payable|(run|ran|running) (out|low)|used up|exceed|insufficient|overdrawn|challenged|recall|breach|violat|vulnerab|critical|unusual|suspicious|low (balance|stock|battery|credit)|(was|been) (removed|taken down)|(does not|doesn't) meet|not (submitted|signed|paid|confirmed)|consent|penalt|returned|not yet|(has|have)(n't| not) (been|yet|received)|(we have|there is) no |no \\w+ since|(is|are) (needed|required)|(waiting|ready) for (you|collection|pickup)|unanswered|unconfirmed|unsigned",
  "abgelehnt|fehlgeschlagen|storniert|fehl[et]|erforderlich|ausstehend|konnten? .{0,40}nicht|refusé|rejeté|annulé|manqu|incomplet|n'a pas pu|bloqu|rechazad|denegad|cancelad|devuelt|pendiente|pendente|recusad|suspens|vence|rifiutat|respint|sospes|scadut|in attesa|mancant|geweigerd|afgewezen|ontbre|verloopt|herinnering|aanmaning|påminnelse|purring|rykker|förfall|saknas|mangler",
  "hylät|erääntyn|muistutus|odottaa|puuttu|lukittu|odrzuc|zaległ|wygas|wezwanie|upomínk|zamítnut|reddedil|gecikmiş|eksik|ditolak|dikembalikan|belum|gagal|kurang|quá hạn|отклон|задолжен|истека|заблокир|відхил|απορρίφ|εκκρεμ|できません|不備|未納|停止|失败|未能|暂停|欠费|실패|미납|만료|رفض|فشل|נדח|נכשל",
);

/** What happens if the reader does nothing. */
const threatens = phrases(
  "unless|otherwise|or (it|we|you|your|the) .{0,30}(will|may|lose)|if (nothing|no \\w+|we (do not|don't)|you (do not|don't)(?! (want|wish|recogni))|not)|until you|to (avoid|prevent|keep your)|(will|may|could) (be )?(lose|lost|deleted|removed|released|closed|cancell?ed|returned|stop|withdrawn|archived|forfeited|disconnected)|(will not|won't) be|go(es)? back to|late fee|you (cannot|can't|won't|will not)",
  "sonst|andernfalls|vermeiden|sinon|faute de|à défaut|éviter|de lo contrario|evitar|caso contrário|altrimenti|evitare|voorkomen|annars|ellers|undvika|muuten|uniknąć|w przeciwnym|aksi (halde|takdirde)|menghindari|иначе|во избежание|ない場合|否则|以免|않으면",
);

const DUTY =
  "pay|renew|upload|(re)?submit|confirm|approve|accept|sign(?! (in|up))|respond|reply|verify|provide|complete|collect|re(book|schedule)|correct|file|return|send|replace|top up|upgrade|migrate|rotate|choose|book|update|fill (in|out)|check in";

/** Tells the reader to do a thing that is work, unlike viewing or learning more. */
const setsTask = phrases(
  `(^|please |must |needs? to |have to |required to |asked (you )?to |time to )(${DUTY})(?= )|we (need|require)|look forward to (receiving )?your|(is|are) due`,
  "(überweisen|bestätigen|reichen|laden|senden|zahlen|verlängern|aktualisieren) sie|müssen|veuillez|merci de|devez|debes?|realice|envíe|confirme|renueve|envie|regularize|pague|deve|carica|betaal|dient|betala|vastaa|vahvista|maksa|opłać|prosimy|uhraďte|lütfen|bayar|unggah|segera|vui lòng|оплатите|необходимо|подтвердите|お(振込|支払い?|手続き|願い)|ご(提出|対応)|请(于|在|尽快)|바랍니다|يرجى",
);

/** The subjects of what programs send when all is well. */
const isRoutine = stems(
  "receipt|statement (is (?!due)|for)|summary|digest|report|recap|(has|have|was) (shipped|arrived|been (delivered|sent|received|dispatched))|shipped|delivered|dispatched|on (its|the) way|out for delivery|(order|booking|reservation|payment|appointment) ([^ ]+ )?(is )?(confirm(ed|ation)|received)|e-?ticket|thank|danke|merci pour|gracias|grazie|obrigad|bedankt|dzięk|welcome|(new )?(sign-?in|log-?in)|terms|privacy|survey|feedback|how (was|did)|rate your|webinar|tips|what's new|introducing|resolved|maintenance|succe(ss|eded)",
  "quittung|beleg|kontoauszug|versandt|versendet|zugestellt|bestellbestätigung|anmeldung bei|reçu|relevé|expédié|livré|connexion|est disponible|votre facture|(tu|su|sua) (factura|fatura|fattura)|uw factuur|ihre rechnung|extracto|enviado|(en|a) camin|in arrivo|unterwegs|onderweg|på v[äe][gij]|en route|er sendt|entregado|inicio de sesión|comprovante|comprobante|extrato|entregue|novo acesso|ricevuta|estratto|spedit|consegnat|verzonden|bezorgd|afschrift|staat klaar|kvitt|skickat|levere|kuitti|tiliote|lähetetty|raportti|potwierdzenie|wyciąg|wysłan|doručen|makbuz|ekstre|kargo|bukti|e-tiket|berhasil|thành công|чек|выписка|доставлен|領収|明細|発送|完了|ログイン|收据|已发货|成功|영수증|완료|إيصال",
);

/** Advertisements borrow the words of urgent notices. */
const sells = phrases(
  "\\d ?% (off|discount|cashback)|sale|discount|deals?|offers?|save [^ ]?\\d+|win|prize|free (shipping|delivery|gift)|(don't|do not) miss|hurry|shop now|last chance|early[- ]bird|basket|cart|we miss you|rabatt|angebot\\w*|soldes|promo\\w*|descuento|desconto|oferta\\w?|cupón|sconto|korting|tarjou\\w+|indirim|diskon|скидк|セール|割引|优惠|할인",
);

/** "If this was not you", "Questions?" and "We will respond within a week" stand in every notice. */
const isAside = (folded: string) =>
  isCourtesy(folded) ||
  /\b(will|aim to) (respond|reply|be in touch|get back)/.test(folded) ||
  /^(if (this|that|it|the (issue|problem)|you (did|have|need|were|are|'ve))|(wasn't|not) you|didn't )/.test(folded);

/** The time is the sender's to keep, or the reader's to use at will. */
const isTheirs = phrases(
  "^(we|it|they)('ll| will| should) (refund|appear|arrive|be|send|pay|collect|charge)|any ?time",
);

const HINTS: [(lines: string[]) => boolean, string][] = [
  [(lines) => lines.slice(0, 3).some(isTrouble), "something may have gone wrong"],
  [(lines) => lines.some(setsTask), "it sets a task"],
  [(lines) => lines.some((each) => setsDeadline(each) && !isTheirs(each)), "it sets a deadline"],
  [(lines) => lines.some(threatens), "it names a consequence"],
];

/** What a program's mail says, as far as its words are known. */
export interface Notice {
  /** What it wants done, where the words leave little doubt. */
  action?: string;
  /** The subject says so. */
  titled: boolean;
  /** Weaker signs of the same, in words for a reason. */
  hints: string[];
  /** Something has gone wrong, or will. */
  warns: boolean;
  asks: string | null;
  /** It says that no action is needed. */
  excuses: boolean;
  /** It reads as a receipt, a report or an advertisement. */
  routine: boolean;
  /** A need would probably have been recognised: it is in English, or short and in a familiar language. */
  judged: boolean;
}

/** `subject` is folded. */
export function noticeOf(subject: string, text: string): Notice {
  const opening = isSettled(subject) ? [] : ownSentences(text).slice(0, OPENING);
  const said = opening.filter(({ folded }) => !isAside(folded));
  const lines = [subject, ...said.map(({ folded }) => folded)];
  const calm = isSettled(subject) || opening.some(({ folded }) => isSettled(folded));
  const titled = actionIn(subject);
  const request = said.find(({ folded }) => setsTask(folded)) ?? said.find(({ folded }) => isRequest(folded));
  const hints = calm || lines.some(sells) ? [] : HINTS.flatMap(([shows, words]) => (shows(lines) ? words : []));
  return {
    action: titled ?? (calm ? undefined : lines.map(actionIn).find(Boolean)),
    titled: titled !== undefined,
    hints,
    warns: lines.slice(0, 3).some(isTrouble) || (!isRoutine(subject) && lines.some(threatens)),
    asks: request ? shortened(request.text) : null,
    excuses: opening.some(({ folded }) => needsNoAnswer(folded)),
    routine: calm || isRoutine(subject) || lines.some(sells),
    judged:
      lines.some(lines.join("").length < SHORT ? isFamiliar : hasEnglish) ||
      opening.some(({ folded }) => hasEnglish(folded)),
  };
}
