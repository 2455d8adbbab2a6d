export interface SetupFlags {
  address?: string;
  account?: string;
  name?: string;
  type?: string;
  mode?: string;
  provider?: string;
  imapHost?: string;
  imapPort?: string;
  imapSecurity?: string;
  smtpHost?: string;
  smtpPort?: string;
  smtpSecurity?: string;
  /** False with --no-smtp. */
  smtp: boolean;
  user?: string;
  smtpUser?: string;
  caFile?: string;
  passwordStdin?: boolean;
  passwordEnv?: string;
  passwordCommand?: string;
  clientId?: string;
  clientSecretEnv?: string;
  tenant?: string;
  authority?: string;
  graphUrl?: string;
  device?: boolean;
  path?: string;
  discover: boolean;
  check: boolean;
  yes?: boolean;
  install?: string[];
  import?: boolean;
}

/** An account's table in the config, while it is being put together. */
export interface Entry extends Record<string, unknown> {
  type: string;
  address?: string;
  imap?: ServerEntry;
  smtp?: ServerEntry | false;
}

export interface ServerEntry {
  host?: string;
  port?: number | string;
  security?: string;
  user?: string;
  ca_file?: string;
  password_env?: string;
  password_command?: string;
}
