# podman build -t geoberg .    or    docker build -f Containerfile -t geoberg .
FROM docker.io/library/golang:1.27-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN make install install-notices VERSION="$VERSION" DESTDIR=/stage

FROM docker.io/library/debian:trixie-slim
# GDAL reads Shapefiles and more, and brings PROJ. Tini reaps what a notify command leaves behind.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates gdal-bin tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 geoberg \
    && useradd --uid 10001 --gid geoberg --home-dir /var/lib/geoberg geoberg \
    && install -d -o geoberg -g geoberg /var/lib/geoberg /var/cache/geoberg
COPY --from=build /stage/usr/local/bin/ /usr/local/bin/
COPY --from=build /stage/usr/local/share/doc/ /usr/local/share/doc/
COPY packaging/container.yaml /etc/geoberg/geoberg.yaml
USER 10001:10001
WORKDIR /var/lib/geoberg
ENV GEOBERG_CONFIG=/etc/geoberg/geoberg.yaml
VOLUME /var/lib/geoberg
EXPOSE 9464
ENTRYPOINT ["tini", "--", "geoberg"]
CMD ["serve"]
