# Needs a custom-metrics adapter, such as prometheus-adapter, that serves the meter for each pod.
# However many replicas there are, they share the fleet-permits of the limit stock.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: coppice-sample
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: coppice-sample}
  minReplicas: 3
  maxReplicas: 6
  metrics:
    - type: Pods
      pods:
        metric: {name: coppice_saturation}
        target: {type: AverageValue, averageValue: 700m}
