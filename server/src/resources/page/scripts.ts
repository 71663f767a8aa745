// The page's code, as text: it runs in a browser or a web view.

/** The chart is one stop for Tab; the arrow keys move within it. */
export const chartScript = `
function describeBar({ target }) {
  const bar = target.closest?.('.bar');
  if (bar) bar.closest('figure').querySelector('figcaption').textContent = bar.getAttribute('aria-label');
}
addEventListener('focusin', describeBar);
addEventListener('mouseover', describeBar);
addEventListener('keydown', (event) => {
  const bar = event.target.closest?.('.bar');
  if (!bar) return;
  const bars = [...bar.parentNode.querySelectorAll('.bar')];
  const index = bars.indexOf(bar);
  const next = bars[{ ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: bars.length - 1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  bar.setAttribute('tabindex', -1);
  next.setAttribute('tabindex', 0);
  next.focus();
});
`;

/** Speaks `ToPage` and `FromPage` with the extension. */
export const editorScript = `
const editor = acquireVsCodeApi();
const [main, form] = [document.querySelector('main'), document.querySelector('form')];
addEventListener('message', ({ data }) => {
  main.setAttribute('aria-busy', data.markup === undefined);
  document.getElementById('status').textContent = data.status;
  for (const [name, text] of Object.entries(data.placeholders ?? {})) form.elements[name].placeholder = text;
  if (data.markup === undefined) return;
  const href = main.contains(document.activeElement) && document.activeElement.getAttribute('href');
  main.innerHTML = data.markup;
  if (href) [...main.querySelectorAll('a')].find((link) => link.getAttribute('href') === href)?.focus();
});
addEventListener('click', (event) => {
  const href = event.target.closest('a')?.getAttribute('href');
  if (!href) return;
  event.preventDefault();
  event.stopPropagation();
  editor.postMessage({ kind: 'reveal', line: Number(href.slice(2)) - 1 });
}, true);
form.addEventListener('submit', (event) => event.preventDefault());
form.addEventListener('input', () => {
  const { block, dynamicShared } = form.elements;
  if (form.checkValidity()) editor.postMessage({ kind: 'launch', block: block.value, dynamicShared: dynamicShared.value });
});
editor.postMessage({ kind: 'ready' });
`;

export interface ToPage {
  /** Absent while the page lags behind the source. */
  readonly markup?: string;
  readonly status: string;
  /** What holds while a field is empty. */
  readonly placeholders?: { readonly block: string; readonly dynamicShared: string };
}

export type FromPage =
  | { readonly kind: 'ready' }
  | { readonly kind: 'reveal'; readonly line: number }
  | { readonly kind: 'launch'; readonly block: string; readonly dynamicShared: string };
