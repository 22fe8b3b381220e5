// Removes all that pages of this origin have stored. Cookies and service workers are dealt with elsewhere.
(async () => {
    localStorage.clear();
    sessionStorage.clear();
    /** @type {(name: string) => Promise<unknown>} */
    const removeDatabase = name => new Promise(done => {
        const request = indexedDB.deleteDatabase(name);
        request.onsuccess = request.onerror = done;
    });
    await Promise.all((await indexedDB.databases()).map(database => removeDatabase(database.name ?? "")));
    // The other stores exist only where the origin counts as secure.
    for (const name of await globalThis.caches?.keys() ?? []) await caches.delete(name);
    /** @type {any} */
    const folder = await navigator.storage?.getDirectory?.().catch(() => null);
    for await (const name of folder?.keys() ?? []) await folder.removeEntry(name, {recursive: true});
    return "";
})();
