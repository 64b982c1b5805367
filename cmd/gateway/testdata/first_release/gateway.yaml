read-only: true
tools: all
timeout: 20s
max-result-bytes: 20000
lenient: false
structured: false
files-dir: .
reload: false
poll-interval: 1m
log-level: error
log-format: json
apis:
  - name: shop
    spec: api.json
    base-url: ${BACKEND}/v2
    header: ["X-Tenant: ${TENANT}", "X-Region: eu"]
    set: [shop_key=fixed]
    include: [/items]
    exclude: method:POST
