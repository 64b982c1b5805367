# Push the image that the Dockerfile builds, set its name and the two URLs below, and then:
#
#   kubectl create secret generic mcp-gateway \
#       --from-literal=GATEWAY_ACCESS_TOKENS="$CLIENT_TOKENS" --from-literal=GATEWAY_TOKEN="$BACKEND_TOKEN"
#   kubectl apply -f kubernetes.yaml
#
# TLS belongs in the Ingress or Gateway in front of the Service.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mcp-gateway
spec:
  # No replica count: the autoscaler owns it.
  selector:
    matchLabels:
      app.kubernetes.io/name: mcp-gateway
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: mcp-gateway
    spec:
      # More than the drain delay plus the drain timeout.
      terminationGracePeriodSeconds: 75
      automountServiceAccountToken: false
      # Otherwise a Service named "gateway" would add variables that start with GATEWAY_.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: mcp-gateway
      containers:
        - name: gateway
          image: registry.example.com/mcp-gateway:1
          args:
            - --spec=http://api:8000/openapi.json
            - --public-url=https://mcp.example.com/mcp
            - --allow-host=mcp-gateway
            - --listen=0.0.0.0:8080
            - --drain-delay=5s
            - --drain-timeout=60s
            - --log-format=json
          envFrom:
            - secretRef:
                name: mcp-gateway
          ports:
            - name: http
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 10
            timeoutSeconds: 3
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 2
            failureThreshold: 2
          resources:
            requests:
              cpu: 250m
              memory: 128Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: mcp-gateway
spec:
  selector:
    app.kubernetes.io/name: mcp-gateway
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: mcp-gateway
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: mcp-gateway
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 70
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: mcp-gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: mcp-gateway
