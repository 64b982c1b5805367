// Defines URL and URLSearchParams, on a script's first use of either.
(function (parseURL, setURLComponent) {
  /** @param {string} text */
  function encodeFormValue(text) {
    return encodeURIComponent(text)
      .replace(/[!'()~]/g, (character) => "%" + character.charCodeAt(0).toString(16).toUpperCase())
      .replaceAll("%20", "+");
  }

  /**
   * Throws a URIError for escapes that are not UTF-8.
   * @param {string} text
   */
  function decodeFormValue(text) {
    return text.replaceAll("+", " ").replace(/(%[\da-f]{2})+/gi, (escapes) => decodeURIComponent(escapes));
  }

  /**
   * @param {string} query
   * @returns {[string, string][]}
   */
  function parseQuery(query) {
    return query.replace(/^\?/, "").split("&").filter(Boolean).map((pair) => {
      const [name, ...value] = pair.split("=");
      return [decodeFormValue(name), decodeFormValue(value.join("="))];
    });
  }

  /** @type {WeakMap<URLSearchParams, {pairs: [string, string][], url?: URL}>} */
  const states = new WeakMap();

  class URLSearchParams {
    constructor(init) {
      const pairs = typeof init !== "object" || init === null
        ? parseQuery(String(init ?? ""))
        : Array.from(init[Symbol.iterator] ? init : Object.entries(init), ([name, value]) => [String(name), String(value)]);
      states.set(this, { pairs });
    }
    get #pairs() { return states.get(this).pairs; }
    set #pairs(pairs) {
      const state = states.get(this);
      state.pairs = pairs;
      if (state.url) state.url.search = this.toString();
    }
    get size() { return this.#pairs.length; }
    get(name) { return this.getAll(name)[0] ?? null; }
    getAll(name) { return this.#pairs.filter((pair) => pair[0] === String(name)).map((pair) => pair[1]); }
    has(name, value) { return this.getAll(name).some((item) => value === undefined || item === String(value)); }
    append(name, value) { this.#pairs = [...this.#pairs, [String(name), String(value)]]; }
    delete(name, value) {
      this.#pairs = this.#pairs.filter((pair) => pair[0] !== String(name) || (value !== undefined && pair[1] !== String(value)));
    }
    set(name, value) {
      const index = this.#pairs.findIndex((pair) => pair[0] === String(name));
      const others = this.#pairs.filter((pair) => pair[0] !== String(name));
      this.#pairs = others.toSpliced(index < 0 ? others.length : index, 0, [String(name), String(value)]);
    }
    sort() { this.#pairs = this.#pairs.toSorted(([a], [b]) => (a > b) - (a < b)); }
    keys() { return this.#pairs.map((pair) => pair[0]).values(); }
    values() { return this.#pairs.map((pair) => pair[1]).values(); }
    entries() { return this.#pairs.map((pair) => [...pair]).values(); }
    [Symbol.iterator]() { return this.entries(); }
    forEach(callback, thisValue) { this.#pairs.forEach(([name, value]) => callback.call(thisValue, value, name, this)); }
    toString() { return this.#pairs.map((pair) => pair.map(encodeFormValue).join("=")).join("&"); }
  }

  class URL {
    #components;
    #searchParams;
    constructor(reference, base) { this.#setComponents(parseURL(String(reference), String(base ?? "")), reference); }
    static canParse(reference, base) { return parseURL(String(reference), String(base ?? "")) !== null; }
    #setComponents(components, input) {
      if (!components) throw new TypeError(`Invalid URL: ${input}`);
      this.#components = components;
      if (this.#searchParams) states.get(this.#searchParams).pairs = parseQuery(components.search);
    }
    get href() { return this.#components.href; }
    set href(value) { this.#setComponents(parseURL(String(value), ""), value); }
    get origin() { return this.#components.origin; }
    get searchParams() {
      if (!this.#searchParams) states.get(this.#searchParams = new URLSearchParams(this.search)).url = this;
      return this.#searchParams;
    }
    toString() { return this.href; }
    toJSON() { return this.href; }
    get [Symbol.toStringTag]() { return "URL"; }
    static {
      for (const name of ["protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"]) {
        Object.defineProperty(this.prototype, name, {
          get() { return this.#components[name]; },
          set(value) { this.#setComponents(setURLComponent(this.href, name, String(value)), value); },
        });
      }
    }
  }

  return { URL, URLSearchParams };
});
