"""Returns each value as FastAPI decoded it."""

from datetime import timedelta
from typing import Annotated

from fastapi import Cookie, Depends, FastAPI, Form, Header, UploadFile
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBasic, HTTPBearer
from pydantic import BaseModel

app = FastAPI(servers=[{"url": "http://127.0.0.1:1/production"}])
mounted_app = FastAPI()
app.mount("/mounted", mounted_app)


class Upload(BaseModel):
    title: str
    file: UploadFile


class Timer(BaseModel):
    delay: timedelta | None = None


@app.get("/headers")
@mounted_app.get("/headers")
def echo_headers(x_tag: Annotated[list[str], Header()]) -> list[str]:
    return x_tag


@app.get("/cookies")
def echo_cookies(first: Annotated[str, Cookie()], second: Annotated[str, Cookie()]) -> list[str]:
    return [first, second]


@app.post("/form")
def echo_form(upload: Annotated[Upload, Form()]) -> list[str]:
    return [upload.title, upload.file.file.read().hex()]


@app.post("/durations")
def echo_durations(timeout: timedelta, timer: Timer) -> list[str]:
    return [str(timeout), str(timer.delay)]


@app.get("/credentials")
def echo_credentials(
    key: Annotated[str, Depends(APIKeyHeader(name="X-Key"))],
    bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())],
    basic: Annotated[object, Depends(HTTPBasic(auto_error=False))],
) -> list[str]:
    return [key, bearer.credentials, str(basic)]
