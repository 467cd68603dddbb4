// Unpacks a trace's lesson into a frame, in place of its static view. The frame keeps its styles, names and keys apart
// from the notebook's and from any other trace's. Every output has a copy of this script, and starts only its own view.
(async () => {
  const [WIDTH, HEIGHT, LEAST_SCALE, SHARE_OF_WINDOW] = [1024, 592, 0.6, 0.7];
  const view = document.currentScript?.parentElement?.querySelector("[data-boost-tracer]");
  if (!view || !window.DecompressionStream) return;
  const packed = Uint8Array.from(atob(view.dataset.boostTracer), (sign) => sign.charCodeAt(0));
  delete view.dataset.boostTracer;
  const lesson = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).text();

  const frame = Object.assign(document.createElement("iframe"), { title: view.querySelector("strong").textContent, srcdoc: lesson });
  frame.sandbox = "allow-scripts";
  frame.style.cssText = `position:absolute;width:${WIDTH}px;height:${HEIGHT}px;max-width:none;border:0;transform-origin:0 0`;
  const box = document.createElement("div");
  box.style.cssText = "position:relative;overflow:hidden;box-sizing:content-box;border:1px solid #8A94A066;border-radius:4px";
  box.append(frame);
  const stage = Object.assign(document.createElement("div"), { tabIndex: -1 });
  stage.style.cssText = "overflow-x:auto;outline:0";
  stage.append(box);

  function fit() {
    const room = Math.min((stage.clientWidth - 2) / WIDTH, (SHARE_OF_WINDOW * Math.max(innerHeight, 720)) / HEIGHT);
    const scale = Math.max(LEAST_SCALE, Math.min(room, 1));
    frame.style.transform = `scale(${scale})`;
    Object.assign(box.style, { width: `${scale * WIDTH}px`, height: `${scale * HEIGHT}px` });
  }
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(stage);

  // No event reliably tells of a new theme, since JupyterLab hides the notebook while it changes one.
  let watch;
  function followTheme() {
    if (!frame.isConnected) return clearInterval(watch);
    const [red, green, blue] = getComputedStyle(stage).color.match(/[\d.]+/g) ?? [];
    frame.contentWindow?.postMessage({ isDark: Number(red) + Number(green) + Number(blue) > 384 }, "*");
  }
  frame.addEventListener("load", () => {
    clearInterval(watch);
    watch = setInterval(followTheme, 500);
    followTheme();
  });

  // The frame hands back the keys that are the notebook's. A channel, unlike a listener on the window, ends with the frame.
  frame.addEventListener("load", () => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data: key }) => {
      stage.focus({ preventScroll: true });
      stage.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true, cancelable: true }));
    };
    frame.contentWindow.postMessage({}, "*", [port2]);
  });
  view.replaceWith(stage);
  fit();
})();
