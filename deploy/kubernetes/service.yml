apiVersion: v1
kind: Service
metadata:
  name: coppice-sample
spec:
  selector: {app: coppice-sample}
  ports:
    - {name: http, port: 80, targetPort: http}
