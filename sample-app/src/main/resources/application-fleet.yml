# The replicas share the stock service's capacity, through the Redis at SPRING_DATA_REDIS_HOST.
coppice.limits.stock:
  fleet-permits: 30
  # Long enough for a share to follow the load.
  max-wait: 2s
