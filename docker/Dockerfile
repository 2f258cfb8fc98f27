# Built from the checkout's root: docker build -f docker/Dockerfile .
FROM python:3.11-slim AS build
RUN python -m venv /opt/spamweb
ENV PATH=/opt/spamweb/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY requirements.lock .
# First and from its own index, or the default build would bring several GB of CUDA libraries.
RUN pip install --no-deps --index-url https://download.pytorch.org/whl/cpu "$(grep '^torch==' requirements.lock)"
COPY pyproject.toml README.md LICENSE ./
COPY classifier classifier
COPY spamweb spamweb
COPY static static
COPY templates templates
RUN pip install --constraint requirements.lock .

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --home-dir /data spamweb && install -d -m 700 -o spamweb -g spamweb /data
COPY --from=build /opt/spamweb /opt/spamweb
ENV PATH=/opt/spamweb/bin:$PATH SPAMWEB_DATA_DIR=/data HF_HOME=/data/huggingface
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000 7830
CMD ["spamweb", "serve", "--host", "0.0.0.0"]
