// What every page shares: the time zone, confirmations, keys, and word of a server that does not answer.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `spamweb_zone=${zone}; path=/; max-age=31536000; samesite=lax`;

const menu = document.querySelector(".sidebar nav");
const here = menu?.querySelector("[aria-current]");
if (here) menu.scrollLeft = here.offsetLeft - (menu.clientWidth - here.offsetWidth) / 2;

// Screen readers announce a change to a live region, but not what it held when the page came.
for (const notice of document.querySelectorAll(".toast p")) setTimeout(() => notice.replaceChildren(notice.textContent), 100);

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  if (event.submitter?.hasAttribute("data-keep-focus")) sessionStorage.focus = event.submitter.id;
});
(document.querySelector("[aria-invalid=true]") ?? document.getElementById(sessionStorage.focus))?.focus();
delete sessionStorage.focus;

document.addEventListener("click", async ({ target }) => {
  target.closest(".dismiss")?.closest(".toast").remove();
  if (!target.dataset.copy) return;
  const field = document.getElementById(target.dataset.copy);
  field.select();
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(field.value);
  target.textContent = "Copied";
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const offline = document.querySelector("#offline");
  if (offline && detail.xhr.status) offline.hidden = detail.xhr.status < 500;
});
document.addEventListener("htmx:sendError", () => document.querySelector("#offline")?.removeAttribute("hidden"));
document.addEventListener("htmx:beforeRequest", (event) => {
  if (document.hidden && !event.detail.requestConfig.triggeringEvent) event.preventDefault(); // a poll that nobody sees
});

// A page's own script can take a key by cancelling the "shortcut" event. Otherwise it goes to the element that names it.
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=range])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || localStorage.keys === "off") return;
  const isFree = document.dispatchEvent(new CustomEvent("shortcut", { detail: event, cancelable: true }));
  if (!isFree || (!event.repeat && press(event.key))) event.preventDefault();
});

export function press(key) {
  const control = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key && one.checkVisibility());
  if (control?.matches("input")) control.select();
  else control?.click();
  return Boolean(control);
}
