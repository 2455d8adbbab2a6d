// Mail's file format: a padded byte count, the message with LF endings, and a property list.

export function emlx(raw, { flags, received }) {
  const message = Buffer.from(raw.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  const plist = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
\t<key>date-received</key>
\t<integer>${received}</integer>
\t<key>flags</key>
\t<integer>${flags}</integer>
</dict>
</plist>
`;
  return Buffer.concat([Buffer.from(`${String(message.length).padEnd(10)}\n`), message, Buffer.from(plist)]);
}

/** Empties each base64 part that has a file name, and returns its decoded bytes under its IMAP part number. */
export function detach(raw) {
  const files = [];
  const walk = (entity, path) => {
    const end = entity.indexOf("\n\n");
    if (end < 0) return entity;
    const [header, body] = [entity.slice(0, end), entity.slice(end + 2)];
    const boundary = /^content-type:\s*multipart\/[\s\S]*?boundary="?([^";\n]+)/im.exec(header)?.[1];
    if (boundary) {
      const pieces = `\n${body}`.split(`\n--${boundary}`);
      const inner = (piece, n) => (n === 0 || piece.startsWith("--") ? piece : walk(piece, [...path, n]));
      return `${header}\n${pieces.map(inner).join(`\n--${boundary}`)}`;
    }
    if (!path.length || !/name\*?\d*\*?=/i.test(header) || !/encoding:\s*base64/i.test(header)) return entity;
    files.push({ part: path.join("."), content: Buffer.from(body, "base64") });
    return `${header}\nX-Apple-Content-Length: ${body.length}\n\n`;
  };
  const text = walk(raw.toString("latin1").replaceAll("\r\n", "\n"), []);
  return { message: Buffer.from(text, "latin1"), files };
}
