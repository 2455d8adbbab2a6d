export type Security = "tls" | "starttls" | "none";

export type Credential = { password: string } | { accessToken: string };

/** How to reach and sign in to an IMAP or SMTP server. */
export interface Server {
  host: string;
  port: number;
  security: Security;
  user: string;
  caFile?: string;
  verifyCertificate: boolean;
  /** The longest wait for any one answer. */
  timeoutMs: number;
  /** Asked at each sign-in. `renew` says that the last token was refused. Null means no sign-in (an open relay). */
  credential(renew: boolean): Promise<Credential | null>;
}
