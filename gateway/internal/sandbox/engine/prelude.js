// Defines the globals of a script, in that script's own runtime. A script that replaces a built-in affects only itself:
// the parent process checks every call.
(function ({ startCall, addTimer, removeTimer, writeLog, parseJSON, loadURL }) {
  const { stringify, parse } = JSON;

  // JSON

  /**
   * JSON.stringify, except that a BigInt is written as a number.
   * @param {unknown} value
   * @param {(this: object, key: string, value: unknown) => unknown} replacer
   * @param {string | number} [indent]
   * @returns {string | undefined}
   */
  function stringifyExactly(value, replacer, indent) {
    let marker;
    const text = stringify(value, function (key, item) {
      item = replacer.call(this, key, item);
      return typeof item === "bigint" ? (marker ??= "bigint" + Math.random().toString(36).slice(2) + ":") + item : item;
    }, indent);
    return marker ? text.replace(new RegExp(`"${marker}(-?\\d+)"`, "g"), "$1") : text;
  }

  /**
   * Converts the values that JSON.stringify would write as {} or null.
   * @param {string} key
   * @param {unknown} value
   */
  function convertValue(key, value) {
    if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
    if (typeof value !== "object") return value;
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set || value instanceof Iterator) return [...value];
    if (value instanceof Error) return { message: value.message, ...value };
    if (value instanceof Promise) throw new TypeError(`${describeKey(key)} is a Promise; await it`);
    return value;
  }

  /** @param {string} key */
  function describeKey(key) {
    return key === "" ? "the value" : `property "${key}"`;
  }

  /** @param {unknown} value */
  function encodeResult(value) {
    if (typeof value === "function") throw new TypeError("the script returned a function; call it");
    return stringifyExactly(value, convertValue) ?? "null";
  }

  /**
   * Returns why an argument cannot be sent, or "".
   * @param {object} parent
   * @param {string} key
   * @param {unknown} value
   */
  function findArgumentProblem(parent, key, value) {
    switch (typeof value) {
      case "number":
        if (!Number.isFinite(value)) return String(value);
        return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21 ? "a number beyond 2^53, which may be rounded; use a BigInt" : "";
      case "undefined":
        return Array.isArray(parent) ? "undefined in an array" : "";
      case "function":
      case "symbol":
        return "a " + typeof value;
    }
    return value === null && parent[key] instanceof Date ? "an invalid Date" : "";
  }

  /**
   * @param {string} name
   * @param {unknown[]} parameters those of the script's call
   * @returns {{text: string, undefinedNames: string[]}}
   */
  function encodeArguments(name, parameters) {
    if (parameters.length > 1) throw new TypeError(`${name} takes one object with all arguments. Nothing was sent`);
    if (parameters[0] === undefined) return { text: "{}", undefinedNames: parameters.length ? ["arguments"] : [] };
    const undefinedNames = [];
    let argumentName = "";
    const text = stringifyExactly(parameters[0], function (key, value) {
      const problem = findArgumentProblem(this, key, value);
      if (problem) throw new TypeError(`${name}: ${describeKey(key)} is ${problem}. Nothing was sent`);
      if (this === parameters[0]) argumentName = key;
      if (value === undefined && undefinedNames.at(-1) !== argumentName) undefinedNames.push(argumentName);
      return convertValue(key, value);
    });
    return { text, undefinedNames };
  }

  JSON.stringify = function (value, replacer, indent) {
    if (Array.isArray(replacer)) return stringify(value, replacer, indent);
    if (typeof replacer === "function") return stringifyExactly(value, replacer, indent);
    try {
      return stringify(value, null, indent);
    } catch {
      return stringifyExactly(value, (_, item) => item, indent);
    }
  };

  JSON.parse = function (text, reviver) {
    const value = parse(text, reviver);
    return !reviver && /\d{16}/.test(text) ? parseJSON(String(text)) : value;
  };

  // Operations

  /**
   * @param {string} name
   * @param {unknown[]} parameters
   * @param {boolean} isPaginated
   */
  function callOperation(name, parameters, isPaginated) {
    const error = new Error(); // its stack has the script's line
    return new Promise((resolve, reject) => {
      if (typeof name !== "string") throw new TypeError("paginate takes the name of an operation as a string");
      const { text, undefinedNames } = encodeArguments(name, parameters);
      startCall(name, text, undefinedNames, isPaginated, (body, message, status) => {
        if (message) reject(Object.assign(error, { message, status, body }));
        else resolve(body);
      });
    });
  }

  globalThis.api = new Proxy({}, {
    get(_, name) {
      if (typeof name !== "string" || name === "then" || name === "toJSON") return undefined;
      return (...parameters) => callOperation(name, parameters, false);
    },
    ownKeys() {
      throw new TypeError("api cannot be enumerated; use the operation names from the other tools");
    },
  });

  // The promise is also async iterable, for "for await (const item of paginate(...))".
  globalThis.paginate = function (name, ...parameters) {
    const promise = callOperation(name, parameters, true);
    promise[Symbol.asyncIterator] = () => {
      let iterator;
      return { next: async () => (iterator ??= (await promise).values()).next() };
    };
    return promise;
  };

  // Output

  /** @param {unknown} value */
  function formatValue(value) {
    if (typeof value !== "object" || value instanceof Error || value instanceof RegExp) return String(value);
    try {
      return encodeResult(value);
    } catch {
      return String(value);
    }
  }

  /** @param {unknown} thrown */
  function describeError(thrown) {
    const line = /script\.ts:(\d+)/.exec(thrown?.stack)?.[1];
    return formatValue(thrown).slice(0, 1500) + (line ? ` (line ${line})` : "");
  }

  const log = (...values) => writeLog(values.map(formatValue).join(" "));
  globalThis.console = { log, info: log, warn: log, error: log, debug: log, table: log };

  // Web APIs

  globalThis.setTimeout = (callback, delay, ...parameters) => addTimer(() => callback(...parameters), Math.max(0, delay | 0));
  globalThis.clearTimeout = (id) => removeTimer(id | 0);

  globalThis.atob = (text) => Array.from(Uint8Array.fromBase64(String(text)), (code) => String.fromCharCode(code)).join("");
  globalThis.btoa = function (text) {
    if (/[^\0-\xff]/.test(text)) throw new TypeError("btoa takes only Latin-1; for UTF-8, use btoa(unescape(encodeURIComponent(text)))");
    return Uint8Array.from(String(text), (character) => character.charCodeAt(0)).toBase64();
  };

  /**
   * @param {unknown} value
   * @param {Map<object, object>} clones preserves cycles and shared references
   */
  function cloneValue(value, clones) {
    if (typeof value === "function" || typeof value === "symbol" || value instanceof Promise) {
      throw new TypeError("structuredClone cannot clone a function, symbol or Promise");
    }
    if (typeof value !== "object" || value === null) return value;
    if (clones.has(value)) return clones.get(value);
    const clone = createClone(value);
    clones.set(value, clone);
    if (value instanceof Map) value.forEach((item, key) => clone.set(cloneValue(key, clones), cloneValue(item, clones)));
    else if (value instanceof Set) value.forEach((item) => clone.add(cloneValue(item, clones)));
    else if (!ArrayBuffer.isView(value)) {
      for (const [key, item] of Object.entries(value)) {
        Object.defineProperty(clone, key, { value: cloneValue(item, clones), writable: true, enumerable: true, configurable: true });
      }
    }
    return clone;
  }

  /**
   * Returns a copy of value without its properties and entries.
   * @param {object} value
   */
  function createClone(value) {
    if (Array.isArray(value)) return new Array(value.length);
    if (value instanceof Map) return new Map();
    if (value instanceof Set) return new Set();
    if (value instanceof Error) return new value.constructor(value.message);
    if (value instanceof Date || value instanceof RegExp) return new value.constructor(value);
    if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return value.slice(0);
    if (Object.prototype.toString.call(value) === "[object Object]") return {};
    throw new TypeError(`structuredClone cannot clone ${Object.prototype.toString.call(value)}`);
  }

  globalThis.structuredClone = (value) => cloneValue(value, new Map());

  let urlClasses;
  for (const name of ["URL", "URLSearchParams"]) {
    Object.defineProperty(globalThis, name, { configurable: true, get: () => (urlClasses ??= loadURL())[name] });
  }

  // The engine has no locale data and would ignore these arguments.

  function rejectLocale() {
    throw new TypeError("locale formatting and comparison options are not available; use toFixed, toISOString or a comparison function");
  }
  Number.prototype.toLocaleString = BigInt.prototype.toLocaleString = rejectLocale;
  Date.prototype.toLocaleString = Date.prototype.toLocaleDateString = Date.prototype.toLocaleTimeString = rejectLocale;
  const { localeCompare } = String.prototype;
  String.prototype.localeCompare = function (other, locales, options) {
    return options || (locales && !/^en\b/.test(locales)) ? rejectLocale() : localeCompare.call(this, other);
  };

  return { encodeResult, describeError };
});
