// Shows one section at a time. Without this script they all show, top to bottom.
(() => {
  const sections = [...document.querySelectorAll("section")];
  const links = [...document.querySelectorAll("nav a")];
  const [previous, all, next] = document.querySelectorAll("nav button");
  const { body } = document;
  let current = 0;

  function show() {
    const target = document.getElementById(location.hash.slice(1));
    current = Math.max(sections.indexOf(target?.closest("section")), 0);
    sections.forEach((section, index) => section.classList.toggle("current", index === current));
    links.forEach((link) => link.removeAttribute("aria-current"));
    links[current].setAttribute("aria-current", "step");
    links[current].closest("ol").scrollLeft = links[current].offsetLeft - 60;
    previous.disabled = current === 0;
    next.disabled = current === sections.length - 1;
    revealChosenRows();
    target?.scrollIntoView();
  }

  function revealChosenRows() {
    for (const row of document.querySelectorAll(".long tr.chosen, .long tr.best")) {
      const scroller = row.closest(".long");
      scroller.scrollTop = row.offsetTop - scroller.clientHeight / 2;
    }
  }

  function step(by) {
    if (sections[current + by]) location.hash = sections[current + by].id;
  }

  previous.onclick = () => step(-1);
  next.onclick = () => step(1);
  all.onclick = () => {
    all.setAttribute("aria-pressed", !body.classList.toggle("stepping"));
    show();
  };
  addEventListener("hashchange", show);
  addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const { target } = event;
    const scrollsSideways = target.matches?.(".scroller") && target.scrollWidth > target.clientWidth;
    if (!by || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || scrollsSideways) return;
    event.preventDefault();
    step(by);
  });

  body.classList.add("scripted", "stepping");
  for (const control of [previous, all, next, document.getElementById("hint")]) control.hidden = false;
  show();
})();
