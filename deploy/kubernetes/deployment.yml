# Three replicas of the sample, on PostgreSQL and Redis. It expects a Secret named coppice-sample-db with the keys url,
# username and password, and that of redis.yml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: coppice-sample
spec:
  replicas: 3
  selector:
    matchLabels: {app: coppice-sample}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: coppice-sample}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8081"
        prometheus.io/path: /actuator/prometheus
    spec:
      # 5 s of preStop + 25 s of coppice.shutdown.timeout + 5 s for closing beans and the JVM.
      terminationGracePeriodSeconds: 35
      enableServiceLinks: false
      containers:
        - name: sample
          image: coppice-sample-app:0.1.0
          ports:
            - {name: http, containerPort: 8080}
            - {name: management, containerPort: 8081}
          env:
            - {name: SERVER_ADDRESS, value: 0.0.0.0}
            - {name: MANAGEMENT_SERVER_PORT, value: "8081"}
            - {name: COPPICE_SHUTDOWN_TIMEOUT, value: 25s}
            - {name: SAMPLE_INCIDENTS, value: "false"}
            - {name: MANAGEMENT_ENDPOINT_RUNTIMETUNING_ACCESS, value: none}
            - {name: SPRING_PROFILES_ACTIVE, value: "postgres,fleet"}
            - {name: SPRING_DATA_REDIS_HOST, value: coppice-sample-redis}
            - name: SPRING_DATA_REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: coppice-sample-redis, key: password}}
            - name: SPRING_DATASOURCE_URL
              valueFrom: {secretKeyRef: {name: coppice-sample-db, key: url}}
            - name: SPRING_DATASOURCE_USERNAME
              valueFrom: {secretKeyRef: {name: coppice-sample-db, key: username}}
            - name: SPRING_DATASOURCE_PASSWORD
              valueFrom: {secretKeyRef: {name: coppice-sample-db, key: password}}
          resources:
            requests: {cpu: "1", memory: 768Mi}
            limits: {memory: 768Mi}
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          startupProbe:
            httpGet: {path: /actuator/health/liveness, port: management}
            periodSeconds: 2
            failureThreshold: 45
          livenessProbe:
            httpGet: {path: /actuator/health/liveness, port: management}
            timeoutSeconds: 2
          readinessProbe:
            httpGet: {path: /actuator/health/readiness, port: management}
            periodSeconds: 2
            timeoutSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            runAsNonRoot: true
