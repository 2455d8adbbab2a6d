import { phrases, stems } from "./phrases.ts";

const MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?";

/** A day or a time that is still to come. */
export const namesTime = phrases(
  `(mon|tues|wednes|thurs|fri|satur|sun)day|thurs?|fri|tomorrow|tonight|(later )?today|(this|next) (week|weekend|afternoon|evening|month)|(end|close) of (the )?(day|week|month|play|business)|eo[dw]|shortly|first thing|after lunch|week-?end|(the|a) morning|in (a day|a few days|a couple of)|(by|before|until|within) (the )?(\\d\\w*|${MONTH})`,
  "morgen|heute|(mon|diens|donners|frei|sams|sonn)tag|mittwoch|woche(nende)?|bis (zum|spätestens)|demain|d'ici|avant le|ce soir|(lun|mar|mercre|jeu|vendre|same)di|semaine|mañana|antes del?|esta (tarde|noche)|lunes|martes|miércoles|jueves|viernes|sábado|semana",
  "domani|stasera|entro|(lune|marte|mercole|giove|vener)dì|settimana|amanhã|hoje|(segunda|terça|quarta|quinta|sexta)(-feira)?|vanavond|(maan|dins|woens|donder|vrij)dag|volgende week|i ?morg[oe]n|i ?kväll|(mån|tis|tirs|ons|tors|fre)dag|veckan?|neste uke|næste uge",
  "(huomen|maanantai|tiistai|keskiviik|torstai|perjantai|viikol|viikon|jutr|poniedział|wtor|czwart|piąt|tygodni|zítra|pondělí|pátk|pátek|týdn|yarın|pazartesi|çarşamba|perşembe|cuma|hafta)\\w*|środ[ayę]|besok|nanti|senin|selasa|rabu|kamis|jumat|minggu (ini|depan)|ngày mai|tuần (sau|này)|mâine|vineri|holnap|péntek\\w*",
  "завтра|сегодня|понедельник|вторник|сред[уы]|четверг|пятниц|п'ятниц|недел|тижн|αύριο|παρασκευή|明日|本日中|今週|来週|後ほど|曜日|月末|明天|今晚|稍后|下周|本周|周[一二三四五]|내일|다음 ?주|이번 ?주|요일|غدا|الأسبوع|الخميس|מחר|השבוע",
);

const limitsToDate = phrases(
  `(by|before|until|till|no later than|due( on)?|(ends?|(?<!we )closes?|lapses?|expires?|runs? out)( on)?) (the |this |next )?(\\d\\d?(st|nd|rd|th|[ap]m|[:./]\\d+| ${MONTH})|${MONTH} \\d+|(mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|tonight|today|noon|midnight|end of|then)|(within|you have|(ends?|closes?|lapses?|expires?) in) (the next )?\\w+ (\\w+ )?(hours|days|weeks)|\\d+ days (left|remaining)|deadline|cut-?off|at the latest|asap|as soon as (possible|you can)`,
  "(?<!vom .{1,12})bis (zum|spätestens|ende|\\d+)|bis (morgen|\\w+tag|mittwoch)(?= \\w)|innerhalb von|binnen \\w+|avant (le|la fin|demain|\\w+di)|d'ici|au plus tard|sous \\d+|jusqu'au|date limite|antes d(el|o dia|e las?)|hasta el|a más tardar|fecha límite|entro (il|\\w+di|domani|fine|\\d+)|até (o dia|dia|\\d+|amanhã|sexta|quinta|quarta)|uiterlijk|vóór \\d+|senast|innen \\w+|inden \\w+|inom \\d+|senest",
  "mennessä|viimeistään|do (dnia|\\d+|piątku|środy|końca|jutra|pátku|konce)|w ciągu \\d+|w terminie|najpóźniej|nejpozději|(tarihine|gününe|\\w+ya) kadar|en geç|gün içinde|sebelum|paling lambat|dalam \\d+|trước ngày|până (la|pe)|legkésőbb|до (\\d+|пятниц|конца|кінця|завтра|сред|понедел|четверг)|не позднее|в течение|μέχρι|έως|までに|期限|締め?切|[日五天]之?前|截止|尽快|까지|기한|قبل|في موعد|עד ",
);
const namesLimit = stems("frist|plazo|prazo|scadenz|échéance|eräpäiv|määräai|határid|son ödeme|jatuh tempo");

/** Something is to be done by a certain time. */
export const setsDeadline = (folded: string): boolean => limitsToDate(folded) || namesLimit(folded);
