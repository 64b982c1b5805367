"""An API behind FastAPI's OAuth2 password flow that counts logins and can revoke all tokens."""

import secrets
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException
from fastapi.security import OAuth2PasswordBearer, OAuth2PasswordRequestForm

app = FastAPI()
bearer = OAuth2PasswordBearer(tokenUrl="token")
sessions: dict[str, str] = {}
counts = {"logins": 0, "orders": 0}


@app.post("/token")
async def create_token(form: Annotated[OAuth2PasswordRequestForm, Depends()]) -> dict[str, str]:
    if (form.username, form.password) != ("ann", "p&ss: wörd"):
        raise HTTPException(400, f"{form.password} is not the password")
    counts["logins"] += 1
    token = secrets.token_urlsafe()
    sessions[token] = form.username
    return {"access_token": token, "token_type": "bearer"}


async def require_session(token: Annotated[str, Depends(bearer)]) -> str:
    if token not in sessions:
        raise HTTPException(401, "unknown token", {"WWW-Authenticate": "Bearer"})
    return token


@app.get("/me")
async def get_current_user(token: Annotated[str, Depends(require_session)]) -> dict[str, str]:
    return {"user": sessions[token], "token": token}


@app.post("/orders", dependencies=[Depends(require_session)])
async def create_order() -> None:
    counts["orders"] += 1


@app.delete("/sessions")
async def delete_sessions() -> None:
    sessions.clear()


@app.get("/counts")
async def read_counts() -> dict[str, int]:
    return counts
