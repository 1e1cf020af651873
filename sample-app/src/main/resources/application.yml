server:
  # Anybody who can reach /incidents or /actuator/runtimetuning can slow the service down.
  address: 127.0.0.1

spring:
  application.name: coppice-sample
  threads.virtual.enabled: true
  mvc:
    problemdetails.enabled: true
    servlet.load-on-startup: 1
  task.execution.simple.concurrency-limit: 2
  sql.init.mode: always
  # This broker opens no port, and forgets its messages when the process ends.
  artemis.mode: embedded
  data.redis.repositories.enabled: false

logging.level.org.apache.activemq: warn

management:
  endpoints.web.exposure.include: health, runtime, runtimetuning, metrics, prometheus
  endpoint.runtimetuning.access: unrestricted
  # Only the profile fleet uses Redis, and it serves on without.
  health.redis.enabled: false

coppice:
  scheduler:
    type: coppice
    stall-threshold: 100ms
  blocking:
    max-threads: 32
    queue-capacity: 500
  limits:
    stock:
      adaptive: true
      max-wait: 1s
      circuit-breaker: stock
    slow:
      permits: 1
      max-wait: 1s
    incident:
      permits: 1
      max-waiters: 0
  web:
    request-timeout: 5s
    shedding.enabled: true
    deadline-header:
      send: true
    paths:
      - pattern: /transfers
        priority: critical
      - pattern: /incidents/stuck-request
        max-in-flight: 1
        request-timeout: 0
  jms:
    timeout: 5s
  diagnostics:
    finding-window: 4s
  shutdown:
    timeout: 25s

resilience4j.circuitbreaker.instances.stock:
  sliding-window-size: 50
  wait-duration-in-open-state: 2s
  ignore-exceptions: org.springframework.web.client.HttpClientErrorException

sample:
  incidents: true
  incident-length: 6s
  deadline: 3s
  stock:
    capacity: 32
    latency: 20ms
