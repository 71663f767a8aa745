/** A wrong request, such as an unknown GPU or kernel. The message is for the user. */
export class UsageError extends Error {}

/** Thrown out of work whose result nobody waits for any more. */
export class Cancelled extends Error {}
