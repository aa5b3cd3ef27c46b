FROM python:3.12-slim

COPY . /source
RUN pip install --no-cache-dir '/source[dbt,python]' \
    && useradd --create-home snowpond \
    && install --directory --owner snowpond /data \
    && cp -R /source/examples /examples \
    && rm -rf /source

USER snowpond
WORKDIR /home/snowpond
VOLUME /data
EXPOSE 5433 8085 8433

# A host other than loopback needs SNOWPOND_PASSWORD.
ENTRYPOINT ["snowpond"]
CMD ["serve", "--host", "0.0.0.0", "--data", "/data"]
