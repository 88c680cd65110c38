"""Counted pages of claims, documents and changes; what a source stands for; and a table's first rows."""

from pydantic import Field

from edgeproof.client.models.base import Model
from edgeproof.client.models.claims import Claim
from edgeproof.client.models.documents import DocumentSummary


class ClaimListing(Model):
    total: int = Field(description="The claims that match, on all pages.")
    claims: list[Claim]
    note: str | None = Field(None, description="What was left undone to spare a scan of a large project.")


class ListedDocument(DocumentSummary):
    """A document, with its facts as people have corrected them."""

    retracted: bool
    results: int | None = Field(description="The results that were read from it. Null if it has not been read.")


class DocumentListing(Model):
    total: int = Field(description="The documents that match, on all pages.")
    documents: list[ListedDocument]


class Change(Model):
    """A claim as it stood before a job, and as the job left it."""

    before: Claim
    after: Claim


class ChangeListing(Model):
    total: int = Field(description="The claims whose verdict, effect, grade or number of studies changed.")
    changes: list[Change]


class Source(Model):
    """What retracting a name would cover."""

    name: str
    retracted: bool
    documents: list[ListedDocument] = Field(description="Those that go with the name. A row's source may have none.")
    others: list[ListedDocument] = Field(description="Other reports of the same study. `study=true` covers them too.")


class Layout(Model):
    """The top of a table whose columns must be mapped before it can be loaded."""

    rows: list[list[str]] = Field(description="Its likely header, and the first rows under it.")
    suggested: dict[str, str] = Field(
        description="For subject, predicate, object and other fields, the likeliest column."
    )
    fields: list[str] = Field(description="The commonest names that a column can be mapped to.")
