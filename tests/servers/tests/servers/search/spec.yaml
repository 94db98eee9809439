openapi: 3.0.3
info: {title: Orchard, version: "1"}
paths:
  /trees:
    get:
      operationId: listTrees
      tags: [trees]
      summary: List the trees
      description: The oldest come first.
      responses: {"200": {description: Trees}}
    post:
      operationId: plantTree
      tags: [trees]
      summary: Plant a tree
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [variety], properties: {variety: {type: string}}}
      responses: {"201": {description: The tree}}
  /trees/{tree_id}:
    delete:
      operationId: fellTree
      tags: [trees]
      summary: Delete a tree
      parameters: [{name: tree_id, in: path, required: true, schema: {type: integer}}]
      responses: {"204": {description: Gone}}
  /trees/{tree_id}/harvests:
    get:
      operationId: listHarvests
      tags: [harvests]
      summary: List the harvests of a tree
      parameters: [{name: tree_id, in: path, required: true, schema: {type: integer}}]
      responses: {"200": {description: Harvests}}
  /weather:
    get:
      operationId: getWeather
      tags: [site]
      summary: Get the weather
      responses: {"200": {description: The weather}}
