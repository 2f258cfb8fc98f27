// A list of mail beside a preview: walking through it, and selecting.

import { press } from "./spamweb.js";

const list = document.querySelector("#list");
const preview = document.querySelector("#preview");

function setUp() {
  const links = [...list.querySelectorAll("li a")];
  const boxes = [...list.querySelectorAll("li input")];
  const [tickAll, ticked, keysOn] = ["#tick-all", "#ticked", "#keys-on"].map((id) => document.querySelector(id));
  const current = () => links.findIndex((link) => link.hasAttribute("aria-current"));
  let loading = Promise.resolve();
  let shown = links[current()];

  function show(link) {
    links[current()]?.removeAttribute("aria-current");
    link.setAttribute("aria-current", "true");
    link.focus();
    loading = loading.then(async () => {
      if (link !== links[current()] || link === shown) return;
      const response = await fetch(link.href, { headers: { "HX-Target": "preview" } }).catch(() => null);
      if (!response?.ok || response.redirected) return new Promise(() => location.assign(link.href));
      htmx.swap(preview, await response.text(), { swapStyle: "innerHTML" });
      preview.scrollTop = 0;
      history.replaceState(null, "", link.href);
      shown = link;
    });
  }

  function step(by) {
    const link = links[current() + by];
    const otherPage = list.querySelector(`[rel=${by > 0 ? "next" : "prev"}]`);
    if (link) show(link);
    else if (otherPage) location.assign(by > 0 ? otherPage.href : `${otherPage.href}&at=999`);
  }

  function count() {
    const some = boxes.filter((box) => box.checked).length;
    tickAll.checked = some > 0 && some === boxes.length;
    tickAll.indeterminate = some > 0 && some < boxes.length;
    ticked.textContent = some ? `${some} selected` : "Select all";
  }

  list.addEventListener("click", (event) => {
    const link = event.target.closest("li a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || !preview.checkVisibility()) return;
    event.preventDefault();
    show(link);
    if (event.detail === 0) loading.then(() => preview.focus()); // opened with Enter
  });
  list.addEventListener("change", ({ target }) => {
    if (target === tickAll) for (const box of boxes) box.checked = tickAll.checked;
    count();
  });
  document.addEventListener("shortcut", (event) => {
    const { key, repeat } = event.detail;
    if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
    else if (key === "x") boxes[current()]?.click();
    // The key is meant for the marked message, whose preview may still be on its way.
    else if ([..."rsabv"].includes(key)) repeat || loading.then(() => press(key));
    else return;
    event.preventDefault();
  });
  keysOn.checked = localStorage.keys !== "off";
  keysOn.addEventListener("change", () => (localStorage.keys = keysOn.checked ? "on" : "off"));

  count();
  if (preview.checkVisibility()) shown?.scrollIntoView({ block: "nearest" });
}

if (list) setUp();
