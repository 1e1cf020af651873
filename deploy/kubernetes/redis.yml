# The Redis that holds the replicas' shares. It needs no disk, because they report them again after a restart.
# It expects a Secret named coppice-sample-redis with the key password.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: coppice-sample-redis
spec:
  replicas: 1
  selector:
    matchLabels: {app: coppice-sample-redis}
  # Two at once would each hand out the whole total.
  strategy: {type: Recreate}
  template:
    metadata:
      labels: {app: coppice-sample-redis}
    spec:
      containers:
        - name: redis
          image: redis:7
          args: [--save, "", --requirepass, $(PASSWORD)]
          env:
            - name: PASSWORD
              valueFrom: {secretKeyRef: {name: coppice-sample-redis, key: password}}
          ports:
            - {name: redis, containerPort: 6379}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 64Mi}
          readinessProbe:
            tcpSocket: {port: redis}
          securityContext:
            allowPrivilegeEscalation: false
            runAsUser: 999
---
apiVersion: v1
kind: Service
metadata:
  name: coppice-sample-redis
spec:
  selector: {app: coppice-sample-redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
