/** What browsers report for a key that an input method has taken. */
const IME_KEY_CODE = 229;

export function isForInputMethod(event: KeyboardEvent): boolean {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Safari ends the composition before its last key, and gives no other sign.
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}
