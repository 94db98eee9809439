openapi: 3.0.3
info: {title: Retired, version: "1"}
paths:
  /old:
    get: {deprecated: true, responses: {"204": {description: Done.}}}
  /broken:
    get:
      parameters: [{$ref: "#/components/parameters/missing"}]
      responses: {"204": {description: Done.}}
