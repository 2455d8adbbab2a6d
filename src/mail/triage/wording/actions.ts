import { phrases } from "./phrases.ts";

const paymentFailed = phrases(
  "(payment|charge|card|debit|transaction|renewal|payout|transfer).{0,40}(fail(ed|ure)|declined|unsuccessful|returned|rejected|(did not|didn't) go through|(could not|couldn't) be)|(failed|declined|unsuccessful|missed) (\\w+ )?(payment|charge|debit)|(unable to|could not|couldn't|can't|cannot) (process|charge|collect|renew|take)|(problem|issue|trouble) (with|processing) your (\\w+ )?(payment|card|billing)|update your (payment|billing|card)",
  "(zahlung|abbuchung|lastschrift).{0,50}(fehlgeschlagen|abgelehnt|nicht)|rücklastschrift|(paiement|prélèvement).{0,40}(échoué|refusé|rejeté)|échec d[eu] (\\w+ )?(paiement|prélèvement)|(pago|cobro|pagamento|recibo).{0,40}(rechazado|fallido|devuelto|recusado|rifiutato|non riuscito)|no (hemos podido|pudimos|se pudo) (procesar|cobrar)|betaling.{0,30}mislukt|(платеж|оплата).{0,30}(не прош|отклон)|(支払|決済).{0,15}(失敗|できません)|(付款|支付|扣款)失败|결제.{0,6}실패",
  "(引き?落と?し|振替).{0,10}(できません|不能)|(betalning|betaling).{0,30}(misslyck|mislykke|avvis|afvis)|(płatność|płatności).{0,30}(nie powiod|odrzucon)|nieudana płatność|maksu.{0,30}epäonnistu|ödeme.{0,30}(başarısız|alınamadı)|platba.{0,30}(se nezdařila|zamítnuta)|falha no pagamento",
);
const paymentDue = phrases(
  "overdue|past due|(payment|invoice|bill|balance|return).{0,30} (is )?due|unpaid|final (notice|reminder)|chargeback|dispute|mahnung|zahlungserinnerung|überfällig|impayée?|mise en demeure|vencid[oa]|pendiente de pago|sollecito|未払|逾期",
);
const signature = phrases(
  "signature (is )?(request(ed)?|required|needed)|(please|review and|to) (e-?|docu)?sign(?! (in|up|out))|complete with docusign|(needs?|requires?|awaiting|waiting for|requests|requested) ([^ ]+ ){1,2}signature|zur unterschrift|unterschreiben|unterzeichnen|à signer|votre signature|signature (requise|demandée)|demande de signature|(para|pendiente de) (su )?firmar?|solicitud de firma|da firmare|para assinar|ondertekenen|подпис(ать|ание)|署名(依頼|のお願い|をお願い)|签署",
);
const enquiry = phrases(
  "new (\\w+ ){0,2}(enquiry|inquiry|submission|lead|request|application)|contact (form|request)|form submission|(enquiry|inquiry) from|kontakt(anfrage|formular)|neue anfrage|formulaire de contact|nouvelle demande|formulario de contacto|nueva (consulta|solicitud)|nuova richiesta|новая заявка|お問い?合わ?せが",
);
const ending = phrases(
  "(will be|has been|to be|is|was|being) (suspended|deactivated|disabled|locked|terminated)|(domain|certificate|licen[cs]e|passport|insurance|policy|registration|membership|permit|card|token|visa).{0,50}(expir(es|ing|ed|e|y)|lapses?)|(will|to) expire|(storage|mailbox|disk|quota).{0,30}(full|exceeded)|läuft .{0,30}ab|gesperrt|suspendue?|expire (le|dans|bientôt)|caduca|suspendid[ao]|有効期限|即将(到期|过期)",
);
const action = phrases(
  "(action|response|approval|attention|information|verification) (is )?(required|needed|requested)|awaits (you|your)|(task|approval|request)s? (is |are )?(waiting|pending)|(was|been) (sent back|returned to you)|changes requested|(requires|needs|awaiting|waiting for|pending) your|requested your (review|approval)|review requested|assigned (\\w+ )?(to )?you|mentioned you|(flight|train|booking|appointment).{0,30}(cancell?ed|rescheduled)|(missed|failed) delivery|(could not|couldn't) deliver|customs (fee|charge|duty)",
  "handlungsbedarf|(aktion|handlung|freigabe) erforderlich|action (requise|nécessaire)|(en attente de|attend) votre|wartet auf ihre|(pendiente de|requiere) (su|tu)|acción (requerida|necesaria)|azione richiesta|ação necessária|actie vereist|требуется|要対応|需要您",
);

/** Says that all is well, or sells something, perhaps in words that would otherwise call for an action. */
export const isSettled = phrases(
  "no (\\w+ )?action|coupon|voucher|(offer|sale|points|link) (will |is about to )?(expires?|ends)|aucune action|nichts (weiter )?(zu )?tun|\\d ?% (off|rabatt|de)|(payment|charge) (was |has been )?(received|successful|succeeded|confirmed)|receipt|thank you for your payment|^completed|^(\\w+ )?renewed|(has been|was) (signed|completed|renewed|paid)|signed by all|(will|to) be (automatically )?(charged|collected|debited|paid) automatically|(verification|security|login|sign-in|one-time) code|(code|código|codice) d[ei] (connexion|vérification|sécurité|verificación|verificação|acceso|acesso|verifica)|(bestätigungs|sicherheits|anmelde|verificatie)code|認証コード|验证码|인증번호|zahlung (erhalten|eingegangen|erfolgreich)|paiement (reçu|accepté)|pago (recibido|realizado)",
);

const ACTIONS: [(folded: string) => boolean, string][] = [
  [paymentFailed, "a payment failed"],
  [signature, "a signature is wanted"],
  [enquiry, "an enquiry"],
  [paymentDue, "a payment is due"],
  [ending, "something expires or is suspended"],
  [action, "it calls for an action"],
];

/** What a notice's folded subject or sentence wants done, in a few words. */
export function actionIn(folded: string): string | undefined {
  const found = ACTIONS.find(([test]) => test(folded));
  return found && !isSettled(folded) ? found[1] : undefined;
}
