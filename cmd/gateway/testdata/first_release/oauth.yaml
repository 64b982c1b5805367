openapi: 3.1.0
info: {title: Profile, version: "1"}
servers: [{url: "http://127.0.0.1:19481"}]
security: [{sso: []}]
components:
  securitySchemes:
    sso: {type: oauth2, flows: {authorizationCode: {authorizationUrl: /authorize, tokenUrl: /token, scopes: {}}}}
paths: {/me: {get: {operationId: get_profile}}}
