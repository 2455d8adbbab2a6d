import { createRequire } from "node:module";

const { DatabaseSync } = createRequire(import.meta.url)("@photostructure/sqlite");

export function openSqlite(path) {
  const db = new DatabaseSync(path, { timeout: 60_000 });
  db.exec("PRAGMA synchronous = OFF");
  const statements = new Map();
  const all = (sql, ...values) => {
    if (!statements.has(sql)) statements.set(sql, db.prepare(sql));
    return statements.get(sql).all(...values);
  };
  return { all, exec: (sql) => db.exec(sql), close: () => db.close() };
}
