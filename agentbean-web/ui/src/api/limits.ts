/** Bytes in a message's body. Checked before sending, so that a long draft is not lost. */
export const MESSAGE_BYTES = 256 * 1024;

/** Characters in a name. */
export const NAME_CHARS = 64;

/** Minutes that a grant can last. */
export const GRANT_MINUTES = 24 * 60;
