// Lists the body, or else the root, and the elements in it with their sizes, each before those inside it.
(() => {
    /** @type {object[]} */
    const boxes = [];
    /** @type {(element: Element, place: number[]) => void} */
    const add = (element, place) => {
        const {width, height} = element.getBoundingClientRect();
        const style = getComputedStyle(element);
        const texts = [...element.childNodes].map(child => child.nodeType == Node.TEXT_NODE ? child.nodeValue : "");
        const text = texts.join(" ").replace(/\s+/g, " ").trim().toWellFormed();
        const isBroken = element instanceof HTMLImageElement && !element.naturalWidth;
        /** @type {(side: string) => number} */
        const margin = side => Math.abs(parseFloat(style.getPropertyValue(`margin-${side}`))) || 0;
        boxes.push({
            place,
            tag: element.localName,
            id: element.getAttribute("id") ?? "",
            classes: [...element.classList],
            text: style.display == "none" ? "" : text,
            size: [width, height],
            margins: [margin("left") + margin("right"), margin("top") + margin("bottom")],
            isWrapped: style.display == "inline" && element.getClientRects().length > 1,
            lineHeight: text ? parseFloat(style.lineHeight) || 1.25 * parseFloat(style.fontSize) || 0 : 0,
            lackedImage: isBroken ? element.getAttribute("src") : null,
        });
        [...element.shadowRoot?.children ?? []].forEach((child, index) => add(child, [...place, -index - 1]));
        [...element.children].forEach((child, index) => add(child, [...place, index + 1]));
    };
    const root = document.body ?? document.documentElement;
    if (root) add(root, []);
    return JSON.stringify(boxes);
})();
