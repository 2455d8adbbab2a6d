// Signs that a person's mail is only a remark. They count where it asks nothing and shows no need.
import { phrases } from "./phrases.ts";

/** Thanks, praise and good wishes. */
export const isPleasantry = phrases(
  "thanks|thank you|grateful|congrat\\w+|well done|(great|good|nice|lovely|fantastic) (job|work|news|to (see|meet|hear|catch))|(looks?|was|were|is|are|went) (really |so |absolutely )?(great|lovely|wonderful|beautiful|fantastic|brilliant|perfect|amazing|well|fine)|gorgeous|loved?(?! to)|enjoy\\w*|delighted|thrilled|proud of|happy (birthday|new year|holidays|anniversary|christmas)|merry christmas|good luck|get well|say hi|made (my|our) (day|week)|ha(ha)+|lol",
  "danke\\w*|dank|glückwunsch|frohe\\w*|guten rutsch|wunderbar|toll|merci|bravo|félicitations|bonnes? (année|fêtes)|joyeux|très (bel|beau|belle|bien)|gracias|enhorabuena|felici\\w+|feliz|precios[ao]|genial|grazie|complimenti|auguri|bellissim\\w|obrigad[oa]|parabéns|adorei|amei|tudo certo|bedankt|gefeliciteerd|tack|takk?|grattis|gratul\\w+|tillykke|godt? (nytt? år|nytår|jul)",
  "kiito\\w+|onnea|onnittel\\w+|hyvää (uutta|joulua)|hienosti|dzięk\\w+|wesołych|děkuj\\w+|díky|teşekkür\\w*|tebrik\\w*|terima kasih|makasih|cảm ơn|chúc mừng|mulțum\\w+|köszön\\w+|спасибо|благодар|поздравля|дяку|ευχαριστ|ありがとうございました|おめでとう|お礼|御礼|無事|谢谢|感谢|恭喜|快乐|감사했|축하|덕분|شكرا|مبروك|תודה|מזל טוב|धन्यवाद|बधाई",
);

/** It hands something over, or tells how things stand. */
export const isReport = phrases(
  "attached|enclosed|here('s| is| are)|as (promised|requested|discussed|agreed)|for your files?|(just )?(to let|letting) you know|so (that )?you (know|have|are aware)|(a quick|an|status|weekly) update|thought (you|of you)|no (rush|hurry)|all (done|good|set|fine|booked|paid)|(has|have|now|was|were|'s|is|are) (now |all |been |just )*(arrived|paid|sent|booked|done|fixed|signed|filed|submitted|delivered|shipped|approved|confirmed|finished|completed?|live|closed)|arrived safely|(i'm|i am|i'll be|i will be|we're|we are|we'll be) (off|away|out|back|on (leave|holiday|vacation)|working from|running late)|see you",
  "anbei|im anhang|wie besprochen|erledigt|angekommen|geschlossen|wieder da|bis (dann|bald)|ci-joint\\w*|voici|comme (promis|convenu)|bien (reçu|arrivé)\\w*|fermée?s?|adjunt[oa]|aquí (va|tienes)n?|cerrad[oa]s?|in allegato|ecco|chius[oi]|seguem?|em anexo|fechad[oa]|bijgaand|in de bijlage|gesloten|ter info|bifoga\\w+|vedlagt|stängt|stengt|liitteenä|tiedoksi|suljettu|w załącz\\w+|v příloze|ekte|bilgi(nize|lerinize)|terlampir|tutup|libur|во вложении|к сведению|添付|ご報告|休業|附件|放假|첨부|مرفق|מצורף",
);
