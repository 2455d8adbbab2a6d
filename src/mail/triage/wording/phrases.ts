// Phrases only add evidence. Mail in a language that they do not cover is judged by its question marks, its headers
// and its sender, and is never dropped for lacking them: see `isCovered`.
import { fold } from "../../query/fold.ts";

/** A test of folded text for any of these patterns as whole words. It is compiled on first use. */
export function phrases(...patterns: string[]): (folded: string) => boolean {
  let compiled: RegExp | undefined;
  return (folded) => {
    compiled ??= new RegExp(fold(patterns.join("|")).replace(/.*/s, "(?:\\b|(?![a-z]))(?:$&)(?![a-z])"));
    return compiled.test(folded);
  };
}

/** The same for the beginnings of words, whatever their endings. */
export const stems = (...patterns: string[]) => phrases(`(?:${patterns.join("|")})[a-z]*`);

/** The commonest words of each language that the phrases cover well. */
const COMMON = new Set(
  [
    "the and you your that this with have will would are was for from it's i'm i've we'll thanks just should here there been about our they has not it",
    "und ich nicht ist das wir sie mit fur eine dir danke habe",
    "vous nous les une pour avec est dans merci j'ai c'est",
    "los las una usted gracias hemos muy pero esta del",
  ].flatMap((words) => words.split(" ")),
);

/** Whether finding no request in this folded text means that it probably has none. */
export function isCovered(folded: string): boolean {
  const words = folded.slice(0, 600).split(/[^\p{L}']+/u);
  const common = new Set(words.filter((word) => COMMON.has(word)));
  return common.size >= 2 && common.size * 14 >= Math.min(words.length, 56);
}

/** For a text that is too short for `isCovered`. */
export const hasEnglish = phrases("the|your?|please|has|from|this|with|and|our|were|been|we will");

/** A short text's small words show one of the languages whose commonest requests and troubles are known. */
export const isFamiliar = (folded: string): boolean => hasEnglish(folded) || hasSmallWord(folded);

const hasSmallWord = phrases(
  "is|to|der|das|und|ist|wir|ihre?|noch|wurde|les|une|est|nous|votre|vous|el|los|las|del|lo|está|hemos|una|nuev[oa]|het|een|uw|voor|naar|dat|não|uma|foi|il|che|sono",
);

export const isRequest = phrases(
  "please(?! (find|see|note|be (advised|aware)|ignore|disregard|do not|don't(?! forget)|accept (my|our)))|pls|kindly|(can|could|would|will) (you|someone|one of you)|let (me|us) know|get back to (me|us)",
  "(i|we)('ll| will| still| also| really| just| urgently)* needs? (you|your|the|a|an|it|this|that|them|to (know|hear|have))|needs? your|(i|we)('d| would| should) (be grateful|appreciate|love (to hear|your)|like (you|your|to (know|ask|book|order|request|invite|arrange))|welcome your)",
  "(?<!can't )(waiting|wait) (for|on) (you|your)|await(ing)? your|(it|that) would (be (great|good|helpful)|help) if|wonder(ing|ed)? (if|whether)|any (news|update|chance|thoughts)|over to you|your call|rsvp|look(ing)? forward to (receiving|your (reply|response|answer|quote|confirmation|feedback|instructions|decision))|still (missing|outstanding|waiting)|(^|[,:-] )needs? (you|your|the|a|an)|(?<!nothing (that |else )?)you (must|need to|have to)(?! (see|try|watch|be))|(ok|okay|alright|all right) (if|to|for) (i|we|me|us)|(are you|is it|do you|did you|have you) (able|free|available|possible|have|had|want)|(tell|give|send|call|ring) (me|us)|(have|need) to (sign|confirm|decide|approve)",
  "(?<!thank.{0,20})your (ok|okay|go-ahead|approval|sign-?off|signature|decision|views?|thoughts|input|review|say-so)|(?<!(hear|thank).{0,20})from you|requires? your|would like (a|an|to (know|book|order|arrange|discuss))|i'd like to (take|discuss|change|move|cancel)|checking (in on|where|whether|if)|(following up|chasing) (on|about|the|my|our)|whichever|your (availability|earliest convenience)",
  "(^|, |: |so |just |and (?<!\\b(i|we)('ll| will) [^,;]{0,80}))(send|sign|confirm|review|approve|check|reply|pick|choose|bring|fill|remember to|don't forget|make sure|have a look|take a look)(?= (the|it|this|that|them|a|an|your|by|and|one|to|at|you|if|whether|which|what|when) )",
  "bitte(?! beachten)|bitten (sie|dich|um)|(kannst|könntest|würdest|magst) du|(können|könnten|würden) sie|(gib|sag|geben sie|sagen sie) .{0,25}bescheid|(brauchen?|benötigen?|bräuchten?) .{0,40}(deine?n?|ihre?n?|von dir|von ihnen)|melde dich",
  "merci de(?! (votre|ton|ta|vos|m'avoir|nous avoir))|merci d'(?!avoir|avance|être)\\w+|veuillez(?! (trouver|agréer|recevoir|noter))|(peux|pourrais|pouvez|pourriez)[- ](tu|vous)|s'il (te|vous) plaît|svp|(dis|dites|tiens|tenez|envoie|envoyez|confirme|confirmez)-(moi|nous)|(ai|avons|aurais|aurions) besoin|il (me|nous) (faut|faudrait|manque)|prière de",
  "por favor|podrías?|(me|nos) (puedes?|confirmas?|envías?|mandas?|dices)|necesit(o|amos)|avísa(me|nos)|confírma(me|nos)|envía(me|nos)|mánda(me|nos)|dime|agradecería(mos)?|(le|te) (ruego|pido)|rogamos|qued(o|amos) a la espera",
  "per favore|per cortesia|(ti|la|vi) (prego|chiedo)|potresti|potrebbe|fammi sapere|mi faccia sapere|mi serv(e|ono)|ho bisogno|mandami|inviami|confermami|poderia|precis(o|amos) (de|que|d[ao]s?)|me (avis[ae]|envi[ae]|confirm[ae])|aguardo",
  "graag (ontvang|hoor)|wil je|kun je|kunt u|zou je|laat .{0,20}weten|alsjeblieft|a\\.u\\.b|kan du|vänligen|venligst|proszę|prosimy|daj znać|prosím|lütfen|rica ed\\w+|dimmi|gentilmente|me (manda|diz|fala)|laat (het )?(me|ons)|hör av dig|gi beskjed|voisit(ko|teko)|pyydän|ole hyvä|mohon|tolong|vui lòng|(vă|te) rog|kérem|kérlek|παρακαλώ",
  "пожалуйста|прошу|просим|пришли(те)? |подтверди|сообщи(те)? |будь ласка|ください|下さい|いただけ(ます|ません|れば)|(確認|返信|回答|対応|検討|連絡)を?.{0,8}お願い|[でま]すか|でしょうか|请(?!查收)|請|麻烦|能否|吗|부탁|주세요|주시겠|يرجى|الرجاء|من فضلك|בבקשה|कृपया",
);

/** Looks like a request or a question, and wants nothing. */
export const isCourtesy = phrases(
  "^(hi|hello|hey)?[^?]{0,20}how (are (you|things)|have you been|is it going|'s it going|was your \\w+)[^,]{0,15}$|how's (it going|life|things)|wie geht('s| es)|(comment )?ça va|comment (vas-tu|allez-vous)|qué tal|cómo estás?|come stai|tudo bem|как дела",
  "(if|should) (you|there) (have|need|are|is|require) any(thing)?|let (me|us) know if (you (need|have)|there|anything|i can|we can|i missed|i've missed)|any (further |other )?(questions|queries)|(do not|don't) hesitate|feel free|^(yes|oui|ja|sí),? (please|bitte|por favor)|who (would have thought|knew)|^questions\\?|how did we do|(please|do) (pass (on )?(my|our)|(give|send) (my|our) (love|best|regards)|thank|say (hi|hello|thank)|join me in|enjoy|keep (it )?up|keep in touch)|(can|would) you believe|(isn't|wasn't|aren't) (it|he|she|that|they) (just )?\\w+\\?|guess what|^how .{0,25}(\\?!|!\\?)|how (good|cool|great|cute|lovely) (is|was)|need help\\?",
  "(bei|für) (weiteren? )?(rück)?fragen|n'hésite[sz]? pas|pour toute question|no dudes? en|cualquier (duda|consulta)|non esit\\w+|qualquer dúvida|不明な?点|如有(任何)?(疑问|问题)",
);

export const isSignOff = phrases(
  "^((kind|best|warm|warmest) (regards|wishes)|regards|best|(yours )?(sincerely|faithfully)|(mit )?(freundlichen?|viele|beste|liebe) grüßen?|(bien )?cordialement|un saludo|saludos|atentamente|cordiali saluti|atenciosamente|met vriendelijke groet)[,.!]?$",
);

/** Legal and list footers. */
export const isBoilerplate = phrases(
  "intended (only |solely )?(recipient|for the)|received this (e-?mail|message|communication|transmission)|notify (the sender|us immediately)|before printing|(do not|don't) (reply|respond) to this|unsubscribe|opt[- ]out|(view|read) .{0,20}(browser|online)|sent from my|privacy (policy|notice)",
  "irrtümlich|richtige adressat|abbestellen|par erreur|désabonner|désinscrire|avant d'imprimer|por error|darse de baja|per errore|por engano|配信停止|退订",
);

export const isMassMailed = phrases(
  "unsubscribe|opt[- ]out|(email|subscription) preferences|you are (currently )?subscribed|to be removed|(won't|will not) (e-?mail|contact|bother|write to) (you )?again|reply .?(stop|remove|no thanks)|(rather not|(do not|don't) (want|wish) to) (hear|receive)|(view|read) .{0,20}in (your |a )?browser|abbestellen|newsletter abmelden|désabonner|désinscri\\w+|dar(se|te) de baja|disiscriv\\w+|descadastr\\w+|uitschrijven|отписаться|配信停止|退订",
);

export const needsNoAnswer = phrases(
  "no (need to (reply|respond|answer|do anything)|(action|reply|response) (is )?(needed|required|necessary))|nothing (for you |you need )?to (do|worry about)|no action (for|from) you|nothing (is )?needed|(don't|do not) (need|have) to do anything|(just |purely )?fyi|for (your )?(information|records|reference|visibility|awareness)|you in the loop|heads[- ]up",
  "(nur )?zur (info|information|kenntnis)|keine antwort nötig|nichts (weiter )?(zu )?tun|rien à faire|no (tienes?|es necesario) (que )?hacer nada|non (devi|deve|è necessario) fare nulla|não precisa fazer nada|niets te doen|ter (info|kennisgeving)|pour (ton |votre )?info(rmation)?|para (tu|su) información|no hace falta|per (tua )?informazione|ご参考まで|返信は?不要|无需回复",
);

export const isWithdrawal = phrases(
  "never ?mind|(all|it's|that's|now) sorted|(ignore|disregard) (my|that|the)|found it|no longer need\\w*|don't worry|scratch that|(figured|worked) it out|(sorted|solved|fixed) it|hat sich erledigt|laisse tomber|plus besoin|ya no hace falta|non serve più",
);

export const isThanks = phrases(
  "thanks|thank you|thx|cheers|ok(ay)?|got it|sounds (good|great)|will do|see you|perfect|noted|brilliant|received|works for me|all good",
  "danke|vielen dank|alles klar|passt|merci|parfait|gracias|perfecto|grazie|obrigad[oa]|bedankt|dank je|tack|takk|kiitos|dzięk\\w+|teşekkür\\w*|спасибо|дякую|ありがとう|承知|了解|谢谢|收到|감사|شكرا|תודה",
);
