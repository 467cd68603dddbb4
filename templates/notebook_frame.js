// Starts the lecture in a notebook's frame. It leaves the browser's history alone, and never scrolls the notebook.
/* global startSteps */
(() => {
  const root = document.querySelector(".lecture");
  const lecture = startSteps(root, (target) => lecture.show(target, 0));
  let notebook = null;

  root.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link) return;
    event.preventDefault();
    lecture.show(document.getElementById(link.getAttribute("href").slice(1)), 0);
  });

  // Leaving, running a cell and saving are the notebook's. No plain letter is, lest a stray "d d" delete the cell.
  addEventListener("keydown", (event) => {
    const { key, code, keyCode, shiftKey, ctrlKey, altKey, metaKey } = event;
    const runs = key === "Enter" && (shiftKey || ctrlKey || altKey || metaKey);
    const saves = key === "s" && (ctrlKey || metaKey);
    if (key === "Escape" || runs || saves) {
      event.preventDefault();
      notebook?.postMessage({ key, code, keyCode, shiftKey, ctrlKey, altKey, metaKey });
    } else if (key.startsWith("Arrow")) lecture.press(event);
  });

  addEventListener("message", ({ source, data, ports }) => {
    if (source !== parent) return;
    if (ports.length) [notebook] = ports;
    else document.documentElement.classList.toggle("dark", data.isDark);
  });
  root.querySelector(".strip strong").textContent = document.title; // the summary stands in for the title screen
  lecture.show(null, 0);
})();
