// Signs that a person's mail is only a remark. They count where it asks nothing and shows no need.
import { hasEnglish, isCourtesy, needsNoAnswer, phrases, stems } from "./phrases.ts";
import { namesTime } from "./times.ts";

/** Thanks, praise and good wishes. */
const isPleasantry = phrases(
  "thanks|thank you|grateful|congrat\\w+|well done|(great|good|nice|lovely|fantastic) (job|work|news|to (see|meet|hear|catch))|(looks?|was|were|is|are|went) (really |so |absolutely )?(great|lovely|wonderful|beautiful|fantastic|brilliant|perfect|amazing|well|fine)|gorgeous|loved?(?! to)|enjoy\\w*|delighted|thrilled|proud of|happy (birthday|new year|holidays|anniversary|christmas)|merry christmas|good luck|get well|say hi|made (my|our) (day|week)|ha(ha)+|lol|what a \\w+|so kind|love to (all|the|you)|no (problem|worries)|speak soon|can't wait|doing well|without you|still talking about",
  "danke\\w*|dank|glückwunsch|frohe\\w*|guten rutsch|wunderbar|toll|merci|bravo|félicitations|bonnes? (année|fêtes)|joyeux|très (bel|beau|belle|bien)|gracias|enhorabuena|felici\\w+|abrazos?|besos|hugs|qué bien|abraços?|bisous|feliz|precios[ao]|genial|grazie|complimenti|auguri|bellissim\\w|obrigad[oa]|parabéns|adorei|amei|tudo certo|bedankt|gefeliciteerd|tack|takk?|grattis|gratul\\w+|tillykke|godt? (nytt? år|nytår|jul)",
  "kiito\\w+|onnea|onnittel\\w+|hyvää (uutta|joulua)|hienosti|dzięk\\w+|pozdrawiam|wesołych|děkuj\\w+|díky|teşekkür\\w*|tebrik\\w*|terima kasih|makasih|cảm ơn|chúc mừng|mulțum\\w+|köszön\\w+|спасибо|благодар|поздравля|дяку|ευχαριστ|ありがとうございました|おめでとう|お礼|お世話になって|今後とも|御礼|無事|谢谢|感谢|恭喜|快乐|감사했|축하|덕분|شكرا|مبروك|תודה|מזל טוב|धन्यवाद|बधाई",
);

/** It hands something over, or tells how things stand. */
export const isReport = phrases(
  "attached|enclosed|here('s| is| are)|as (promised|requested|discussed|agreed)|for your files?|(just )?(to let|letting) you know|so (that )?you (know|have|are aware)|(a quick|an|status|weekly) update|thought (you|of you)|no (rush|hurry)|all (done|good|set|fine|booked|paid)|(has|have|now|was|were|'s|is|are|will be) (now |all |been |just )*(arrived|paid|sent|booked|done|fixed|signed|filed|submitted|delivered|shipped|approved|confirmed|finished|completed?|live|closed)|arrived safely|(i'm|i am|i'll be|i will be|we're|we are|we'll be) (off|away|out|back|on (leave|holiday|vacation)|working from|running late)|see you|keep you (posted|updated)|(quick|short|just a) note|greetings from|(on|for) your (files?|records)|(went|gone) out|on (track|schedule|its way)|(going|according) to plan|working again|up to date|will be with you",
  "anbei|im anhang|wie besprochen|erledigt|angekommen|geschlossen|wieder (da|gesund)|im urlaub|vertritt mich|en congés?|de vacaciones|in ferie|de férias|bis (dann|bald)|ci-joint\\w*|voici|comme (promis|convenu)|bien (reçu|arrivé)\\w*|fermée?s?|adjunt[oa]|aquí (va|tienes)n?|cerrad[oa]s?|in allegato|ecco|chius[oi]|seguem?|em anexo|fechad[oa]|bijgaand|in de bijlage|gesloten|ter info|bifoga\\w+|vedlagt|stängt|stengt|liitteenä|tiedoksi|suljettu|w załącz\\w+|v příloze|ekte|bilgi(nize|lerinize)|terlampir|tutup|libur|во вложении|к сведению|添付|ご報告|休業|附件|放假|첨부|مرفق|מצורף",
);

/** A turn to bad news, a choice, or a paper that is sent to be judged or signed. */
const turns = phrases(
  "but|however|though|except|unfortunately|or|aber|leider|oder|mais|ou|pero|però|maar|mutta|ale|но",
);
const awaitsVerdict = stems(
  "draft|proof|contract|agreement|proposal|options|entwurf|vertrag|angebot|devis|contrat|brouillon|presupuesto|borrador|propuesta|bozza|preventivo|proposta|orçamento|offert|avtal|sopimu|tarjou|umow|smlouv|teklif|sözleşme|договор|見積|契約|合同|报价|계약|견적",
);

const speaksToReader = phrases("your?|du|dir|dich|ihnen|tu|toi|vous|votre|usted|te");

const sharesPictures = phrases("photos?|pictures?|pics");
const involves = phrases("i|me|my|we|us|our|your?|any\\w*|someone|which|ok|okay|\\d+");

/** Under greetings or photos, an English question that involves neither writer nor reader and no time is small talk. */
export const isSmallTalk = (title: string, question: string): boolean =>
  (isPleasantry(title) || (sharesPictures(title) && /^(\w+n't |\w+\?)/.test(question))) &&
  hasEnglish(`${title} ${question}`) &&
  !involves(question) &&
  !namesTime(question);

/** A greeting, a name or a sign-off has fewer characters. */
const CLAUSE = 16;
/** So few characters of English leave little room for a request that the phrases miss. */
const TERSE = 40;

/** Good news in unknown words: thanks, and otherwise only exclamations without a figure or a date. */
function isCheer(sentences: string[]): boolean {
  const rest = sentences.filter((each) => !isPleasantry(each) && each.length >= CLAUSE);
  const exclaims = (each: string) =>
    /[!\p{Extended_Pictographic}]$/u.test(each) && !/\d/.test(each) && !namesTime(each);
  return rest.length > 0 && rest.every(exclaims) && sentences.some(isPleasantry);
}

/**
 * Whether folded sentences only thank, praise or report. Thanks and "attached" stand in letters of every kind, so they
 * must be all of it, or half where a request in the rest would have been recognised.
 */
export function isRemark(title: string, sentences: string[], covered: boolean): boolean {
  if (sentences.some(turns) || [title, ...sentences].some(awaitsVerdict)) return false;
  if (isPleasantry(title) || needsNoAnswer(title)) return true;
  const all = sentences.join(" ");
  if (all.length < TERSE && hasEnglish(all) && !speaksToReader(all)) return true;
  if (!covered && isCheer(sentences)) return true;
  const clauses = covered ? sentences : sentences.flatMap((each) => each.split(/, |[，；;]/));
  const says = (each: string) => isPleasantry(each) || isReport(each) || isCourtesy(each);
  // A character of Chinese, Japanese or Korean says as much as three letters.
  const sizeOf = (some: string[]) => some.join("").replace(/[\u3040-\ud7af]/g, "...").length;
  const told = sizeOf(clauses.filter(says));
  const rest = clauses.filter((each) => !says(each) && sizeOf([each]) >= CLAUSE);
  return told > 0 && sizeOf(rest) <= (covered ? told : 0) && !rest.some(speaksToReader);
}
