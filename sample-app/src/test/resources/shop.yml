spring.threads.virtual.enabled: true
management.endpoints.web.exposure.include: health, runtime
coppice:
  web: { shedding.enabled: true, request-timeout: 5s }
  limits.inventory.adaptive: true
