# From the root of the repository:
#
#   docker build -f examples/deploy/Dockerfile -t mcp-gateway .
#   docker run -p 127.0.0.1:8080:8080 -e GATEWAY_ACCESS_TOKENS -v "$PWD/openapi.json:/openapi.json:ro" \
#       mcp-gateway --spec /openapi.json

FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags="-s -w" -o /gateway ./cmd/gateway

# This image has CA certificates, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /gateway /gateway
USER 65532:65532
# On this address the gateway starts only with access tokens, OIDC or --allow-anonymous.
ENV GATEWAY_LISTEN=0.0.0.0:8080 GATEWAY_LOG_FORMAT=json
EXPOSE 8080
ENTRYPOINT ["/gateway"]
