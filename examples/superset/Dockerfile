FROM python:3.11-slim

COPY requirements.txt start.sh /superset/
RUN pip install --no-cache-dir --requirement /superset/requirements.txt \
    && useradd --create-home superset \
    && install --directory --owner superset /data

USER superset
ENV SUPERSET_HOME=/data
VOLUME /data
EXPOSE 8088
CMD ["/superset/start.sh", "--host", "0.0.0.0", "--port", "8088"]
