# What a lab can see of apache/kafka, made with no registry: its paths, user and volumes, a Java that
# only PATH leads to, and busybox for a shell. The start script fails, since a lab must not run it.
ARG BASE
FROM $BASE
COPY busybox /opt/busybox/
COPY libs /opt/kafka/libs
RUN /opt/busybox/busybox --install -s /opt/busybox \
  && mkdir -p /opt/java /etc/kafka/docker /etc/kafka/secrets /var/lib/kafka/data /mnt/shared/config \
  && ln -s "$(dirname "$(dirname "$(readlink -f /usr/bin/java)")")" /opt/java/openjdk \
  && ln -s /bin/false /etc/kafka/docker/run \
  && useradd --create-home appuser \
  && chown -R appuser /opt/kafka /etc/kafka /var/lib/kafka /mnt/shared/config
ENV PATH=/opt/java/openjdk/bin:/opt/busybox
USER appuser
VOLUME ["/etc/kafka/secrets", "/var/lib/kafka/data", "/mnt/shared/config"]
CMD ["/etc/kafka/docker/run"]
