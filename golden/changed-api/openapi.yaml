openapi: 3.0.3
info: {title: Shop, version: "2"}
paths:
  /orders:
    get:
      operationId: listOrders
      parameters:
        - {name: state, in: query, schema: {type: string, enum: [open, paid]}}
        - {name: page, in: query, schema: {type: integer}}
      responses:
        "200":
          description: The orders.
          content:
            application/json:
              schema: {type: array, items: {properties: {id: {type: integer}}}}
    post:
      operationId: createOrder
      requestBody:
        content:
          application/json:
            schema:
              properties:
                lines:
                  type: array
                  items: {required: [count], properties: {sku: {type: string}, count: {type: integer}}}
      responses: {"201": {description: Created.}}
    delete: {operationId: purgeOrders, responses: {"204": {description: Gone.}}}
  /offers:
    get: {operationId: listOffers, deprecated: true, responses: {"200": {description: The offers.}}}
