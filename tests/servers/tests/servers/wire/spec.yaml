openapi: 3.0.3
info: {title: Test, version: "1"}
servers: [{url: "http://127.0.0.1:9"}]
x-replies: &replies {"200": {description: Done}}
x-item: &item
  content:
    application/json:
      schema:
        type: object
        properties:
          name: {type: string}
          count: {type: integer}
paths:
  /items:
    get:
      operationId: listItems
      parameters:
        - {name: tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: "page[size]", in: query, schema: {type: integer}}
        - {name: X-Tenant, in: header, schema: {type: string}}
        - {name: lang, in: cookie, schema: {type: string}}
      responses: *replies
    post: {operationId: createItem, requestBody: *item, responses: *replies}
    delete: {operationId: deleteItem, responses: *replies}
  /slow:
    get: {operationId: getImpatient, responses: *replies}
    post: {operationId: createImpatient, responses: *replies}
  /by-header:
    post: {operationId: createByHeader, responses: *replies}
  /by-query:
    post:
      operationId: createByQuery
      parameters: [{name: request_id, in: query, schema: {type: string}}]
      responses: *replies
  /by-body:
    post:
      operationId: createByBody
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, properties: {request_id: {type: string}}}
      responses: *replies
  /files/{name}:
    put:
      operationId: uploadFile
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      requestBody:
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses: *replies
  /keyed:
    get: {operationId: getKeyed, security: [{key: [], basic: []}], responses: *replies}
  /private:
    get: {operationId: getPrivate, security: [{oauth: [read]}], responses: *replies}
    post: {operationId: createPrivate, security: [{oauth: [read]}], responses: *replies}
components:
  securitySchemes:
    key: {type: apiKey, in: query, name: key}
    basic: {type: http, scheme: basic}
    oauth:
      type: oauth2
      flows:
        clientCredentials: {tokenUrl: /token, scopes: {read: Read}}
