openapi: 3.0.3
info: {title: Shop, version: "1"}
paths:
  /orders:
    get:
      operationId: listOrders
      parameters:
        - {name: state, in: query, schema: {type: string, enum: [open, paid, lost]}}
      responses:
        "200":
          description: The orders.
          content:
            application/json:
              schema: {type: array, items: {properties: {id: {type: integer}, coupon: {type: string}}}}
    post:
      operationId: createOrder
      requestBody:
        content:
          application/json:
            schema:
              properties:
                lines: {type: array, items: {properties: {sku: {type: string}}}}
      responses: {"201": {description: Created.}}
  /offers:
    get: {operationId: listOffers, responses: {"200": {description: The offers.}}}
