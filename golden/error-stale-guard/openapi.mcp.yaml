version: 1
tools:
  listOrder: {danger: true}
  listOrders: {summary: [totl]}
