spring.threads.virtual.enabled: true
management.endpoints.web.exposure.include: health, runtime
coppice:
  limits:
    inventory: { permits: 16, max-waiters: 200, max-wait: 250ms }
  web: { request-timeout: 5s, max-in-flight: 500 }
