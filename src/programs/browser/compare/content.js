/**
 * Tells what is in the element that a selector matches: an image that did not load, and where its text stands.
 * @param {string} selector
 */
(selector) => {
    const element = /** @type {Element} */ (document.querySelector(selector));
    const corner = element.getBoundingClientRect();
    const images = /** @type {HTMLImageElement[]} */ ([element, ...element.querySelectorAll("img")]);
    const [walker, range, lines] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), new Range(), []];
    while (walker.nextNode()) {
        range.selectNodeContents(walker.currentNode);
        for (const {left, top, width, height} of range.getClientRects()) {
            lines.push([left - corner.left, top - corner.top, width, height].map(it => Math.max(Math.round(it), 0)));
        }
    }
    return JSON.stringify({lackedImage: images.find(it => it.naturalWidth === 0)?.getAttribute("src"), lines});
}
