/** A figure's download buttons: the picture on show as SVG or PNG, and its numbers as CSV. */
import { all, download, make, one } from "./dom";

/** A PNG is this many times the figure's own size, which is sharp on a slide. */
const PNG_SCALE = 4;

/** The picture as a file of its own, in the colours that it has now. */
function standalone(figure: Element): { text: string; width: number; height: number } {
  const shown = one<SVGSVGElement>(figure, ".drawing svg");
  const { width, height } = shown.viewBox.baseVal;
  const copy = shown.cloneNode(true) as SVGSVGElement;
  const part = (tag: string) => document.createElementNS(copy.namespaceURI, tag);
  const [title, paper] = [part("title"), part("rect")];
  title.textContent = one(figure, "figcaption").textContent;
  for (const [name, value] of Object.entries({ width, height, fill: "var(--paper)" })) {
    paper.setAttribute(name, String(value));
  }
  copy.prepend(title, paper);
  const colours = getComputedStyle(shown);
  for (const { attributes } of all(copy, "*")) {
    for (const attribute of attributes) {
      const variable = attribute.value.match(/^var\((--\w+)\)$/)?.[1];
      if (variable) attribute.value = colours.getPropertyValue(variable).trim();
    }
  }
  return { text: new XMLSerializer().serializeToString(copy), width, height };
}

async function png(figure: Element): Promise<Blob> {
  const { text, width, height } = standalone(figure);
  const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = make("canvas", { width: width * PNG_SCALE, height: height * PNG_SCALE });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve, reject) =>
    canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("The PNG was not made.")))),
  );
}

/** Save the figure that holds `button`, in the format that the button names. */
export async function saveFigure(button: HTMLElement, csv: () => Promise<string>): Promise<void> {
  const figure = button.closest("figure") as HTMLElement;
  const words = one(figure, "figcaption").textContent?.match(/[\p{L}\d]+/gu) ?? ["figure"];
  const name = `${words.join("-").toLowerCase()}.${button.dataset.save}`;
  if (button.dataset.save === "svg") download(name, standalone(figure).text, "image/svg+xml");
  else if (button.dataset.save === "png") download(name, await png(figure), "image/png");
  else download(name, await csv(), "text/csv");
}
