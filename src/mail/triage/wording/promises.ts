import { phrases, stems } from "./phrases.ts";
import { namesTime } from "./times.ts";

const willSend = phrases(
  "(i|we)('ll| will| shall|'m going to| am going to) (\\w+ ){0,2}(send|(?<!look )forward|share|e-?mail|post|get (back|you|it|them|that|this|the)|have (it|them|that|the|a|an)(?! (look|think))|let you (know|have)|follow up|come back to you|find (it|them|out|the)|dig|look into|check|chase|update you|drop you|confirm|draft|prepare|put together|write (it )?up|upload|circulate|revert)|^will (send|forward|get back)|leave it with me|let me .{0,60}(come|get) back to you|you('ll| will| should) (have|get|receive) (it|them|the|my|our|a)",
  "(i'll|i will|we'll|we will|let me) .{0,80}(over to you|across to you|(it|them|that|one|copy) (over|across|to you)|let you know|back to you|with you by|your way)|(i'll|we'll|(i|we) (will|shall)) (\\w+ )?\\w+ you (the|a|an|some|our|my)|(coming|on (its|their)) (your )?way|(to|will) follow(?! (up|the|your))",
  "(schicke|sende|maile|liefere|reiche|melde) (ich|mich)|ich (schicke|sende|maile|liefere|reiche)|wir (schicken|senden|melden)|(ich werde|werde ich) .{0,60}(schicken|senden|melden)|(bekomm|erhalt)\\w+ (du|sie) .{0,40}von (mir|uns)",
  "(je|nous) (te |vous |t'|l')(l'|les? |la )?(enverrai|enverrons|transmettrai|ferai parvenir)|je reviens vers|(fais|ferai) (passer|parvenir|suivre|un retour)",
  "enviaré|mandaré|enviaremos|invierò|manderò|vou (te |lhe )?(enviar|mandar)|enviarei|ik stuur|stuur ik|jag skickar|wyślę|prześlę|pošlu|göndereceğim|пришлю|отправлю|вышлю|(までに|後ほど|明日|来週|改めて).{0,30}(お送り|送付|ご連絡)|(明天|稍后|之前|下周).{0,20}发给?|보내 ?드리겠",
);

/** These promise something only together with a time. */
const sends = phrases(
  "(i'll|we'll|(i|we) (will|shall)|(^|, )will(?! do))(?! (be|look forward|pass(?! (it|them|that|on))|see|come|join|meet|arrive|call|ring|bring|leave|need|not|take))|(i|we) (can|should|hope to|aim to|plan to) (send|get|have|do)|(i'm|i am|we're) going to (?!be)\\w+|sending (it|them|that)|give me (until|till)|expect (it|them|the|something)",
  "(bekommst|erhältst) du|(bekommen|erhalten) sie|(te|vous|t') ?(l'|les? |la )?(envoie|transmets|renvoie)|(te|le|os|se) (l[oa]s? )?(envío|mando|paso)|(ti|le|te l[oae]) (mando|invio)|envio|mando|skickar|sender|återkommer|lähetän|toimitan|palaan|(saya|kami) (akan )?kirim\\w*|gửi|trimit|küldöm|gönderi(rim|yorum)|iletece\\w+|podeślę|dam znać|скину|надішлю|στείλω|سأرسل|אשלח",
);

/** Many languages promise in the present tense, with any verb: "I" and a time, in an answer, are all that shows. */
const undertakes = phrases(
  "je (te|vous|t'|m'en|m'y|le|la|les|l'|regarde|prépare|fais)\\w*|ich|kümmere|ik|jag|jeg|saya|\\w{3,}(erai|irai|arei|erò|irò)|(te|le|os) l[oa]s? \\w+o|(vou|voy a) \\w+|l[oa]s? (preparo|miro|reviso|hago|tengo)|\\w{3,}(eceğim|acağım)|いたします|します|我(会|來|来)|겠습니다",
);
const attends = stems(
  "see you|be (there|in|at|back|away)|works|suits|is (fine|good)|bin |komme|sehe|rufe|kann|hätte|habe|passt|vois|attends|appelle|souhaite|remercie|serai|viendrai|confirme|ben |kom|zie|bel |kan |är |er |ses|ringer|bisa|伺|お願い",
);

/** What makes a promise none: it waits for the other's word, or the thing is enclosed. */
const isHedged = phrases(
  "^if|if (you|needed|necessary|required|anything)|unless|attached|enclosed|falls|anbei|hiermit|im anhang|si (tu|vous|quieres)|ci-joint\\w*|adjunto|in allegato|em anexo",
);

/** Whether a folded sentence of the user's says that something will be sent. */
export const isPromise = (folded: string, inReply: boolean): boolean =>
  (willSend(folded) || ((sends(folded) || (inReply && undertakes(folded) && !attends(folded))) && namesTime(folded))) &&
  !isHedged(folded);

/** It names a time, and is not about being somewhere then. */
export const mayPromise = (folded: string): boolean => namesTime(folded) && !attends(folded) && !isHedged(folded);

/** A later message that only excuses the wait. */
export const isPutOff = phrases(
  "still (working|waiting|on it)|not (yet|forgotten)|n't forgotten|bear with|running (late|behind)|noch nicht|pas encore|todavía no|aún no",
);
