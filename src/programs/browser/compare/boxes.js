// Lists the elements of the body with their sizes, each before those inside it.
(() => {
    /** @type {object[]} */
    const boxes = [];
    /** @type {(parent: ParentNode, place: number[]) => void} */
    const walk = (parent, place) => [...parent.children].forEach((element, index) => {
        const {width, height} = element.getBoundingClientRect();
        const style = getComputedStyle(element);
        const hasText = [...element.childNodes].some(child => child instanceof Text && child.data.trim());
        const isBroken = element instanceof HTMLImageElement && !element.naturalWidth;
        boxes.push({
            place: [...place, index + 1],
            tag: element.localName,
            id: element.getAttribute("id") ?? "",
            classes: [...element.classList],
            size: [width, height],
            isWrapped: style.display == "inline" && element.getClientRects().length > 1,
            lineHeight: hasText ? parseFloat(style.lineHeight) || 1.25 * parseFloat(style.fontSize) || 0 : 0,
            lackedImage: isBroken ? element.getAttribute("src") : null,
        });
        walk(element, [...place, index + 1]);
    });
    walk(document.body ?? document, []);
    return JSON.stringify(boxes);
})();
