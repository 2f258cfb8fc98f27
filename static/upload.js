// Sends the chosen files end to end, in pieces that the server takes one at a time.

const form = document.querySelector("#upload");
const [fields, chosenNote, sending, sentNote, problemNote] = ["fieldset", "#chosen", "#sending", "#sent", "#problem"]
  .map((selector) => form.querySelector(selector));
const TRIES = 6;
let chosen = [];

class Refusal extends Error {}

const pathOf = (file) => file.webkitRelativePath || file.name;
const megabytes = (bytes) => (bytes / 2 ** 20).toLocaleString("en", { maximumFractionDigits: 1 });
const holdPage = (event) => event.preventDefault();

async function post(url, body) {
  const headers = { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value };
  const response = await fetch(url, { method: "POST", body, headers });
  if (response.redirected || response.status === 403) throw new Refusal("You have been signed out. Please reload the page.");
  if (response.status === 404) throw new Refusal("The upload was cancelled.");
  if (response.status === 413) throw new Refusal("A proxy in front of spamweb refuses requests of 4 MB. Ask your admin.");
  if (response.status === 400) throw new Refusal((await response.json()).problem);
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

async function postPatiently(url, body) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await post(url, body);
    } catch (error) {
      if (error instanceof Refusal || attempt === TRIES) throw error;
      await new Promise((resume) => setTimeout(resume, 500 * 2 ** attempt));
    }
  }
}

async function send(start) {
  if (!chosen.length) throw new Refusal("Choose some files or a folder first.");
  start.append("listing", new Blob([JSON.stringify(chosen.map((file) => [pathOf(file), file.size]))]));
  const { upload } = await post(form.action, start);
  const all = new Blob(chosen);
  const step = Number(form.dataset.pieceBytes);
  sending.hidden = false;
  for (let position = 0; position < all.size; position += step) {
    sending.querySelector("progress").value = position / all.size;
    sentNote.textContent = `Sent ${megabytes(position)} of ${megabytes(all.size)} MB. Keep this page open.`;
    await postPatiently(`${form.dataset.pieces}?upload=${upload}&start=${position}`, all.slice(position, position + step));
  }
}

function choose(files) {
  chosen = [...files];
  const [first] = chosen;
  chosenNote.textContent = chosen.length > 1 ? `${chosen.length.toLocaleString("en")} files` : first ? pathOf(first) : "Nothing chosen";
}

form.addEventListener("change", ({ target }) => target.files?.length && choose(target.files));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const start = new FormData(form); // while the fields are still enabled
  fields.disabled = problemNote.hidden = true;
  addEventListener("beforeunload", holdPage);
  try {
    await send(start);
    form.reset();
    choose([]);
  } catch (error) {
    problemNote.textContent = error instanceof Refusal ? error.message : "The files could not be sent. Check the connection, and try again.";
    problemNote.hidden = false;
  }
  removeEventListener("beforeunload", holdPage);
  fields.disabled = false;
  sending.hidden = true;
  document.body.dispatchEvent(new Event("uploads-changed"));
});
