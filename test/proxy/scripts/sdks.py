"""Calls a model with each official SDK, plainly and streamed. The environment alone says where."""

import json

import anthropic
import openai
from google import genai

KEY = "sk-test-0123456789abcdefghij"
MESSAGES = [{"role": "user", "content": "Where is it sunny?"}]
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
FUNCTION = {"name": "get_weather", "parameters": SCHEMA, "strict": True}


def context(agent):
    return {"x-toolsight-agent": agent}


def anthropic_messages():
    client = anthropic.Anthropic(api_key=KEY, max_retries=0, default_headers=context("anthropic"))
    request = dict(model="test-model", max_tokens=100, messages=MESSAGES, tools=[{"name": "get_weather", "input_schema": SCHEMA}])
    yield client.messages.create(**request).content[-1].name
    with client.beta.messages.stream(**request) as stream:
        yield stream.get_final_message().content[-1].name


def openai_responses():
    client = openai.OpenAI(api_key=KEY, max_retries=0, default_headers=context("responses"))
    request = dict(model="test-model", input=MESSAGES, tools=[{"type": "function", **FUNCTION}])
    yield client.responses.create(**request).output[-1].name
    with client.responses.stream(**request) as stream:
        yield stream.get_final_response().output[-1].name


def openai_chat():
    client = openai.OpenAI(api_key=KEY, max_retries=0, default_headers=context("chat"))
    request = dict(model="test-model", messages=MESSAGES, tools=[{"type": "function", "function": FUNCTION}])
    yield client.chat.completions.create(**request).choices[0].message.tool_calls[0].function.name
    with client.chat.completions.stream(**request) as stream:
        yield stream.get_final_completion().choices[0].message.tool_calls[0].function.name


def gemini():
    client = genai.Client(api_key=KEY, vertexai=False, http_options={"headers": context("gemini")})
    tools = [{"function_declarations": [{"name": "get_weather", "parameters_json_schema": SCHEMA}]}]
    request = dict(model="test-model", contents="Where is it sunny?", config={"tools": tools})
    yield client.models.generate_content(**request).function_calls[0].name
    yield list(client.models.generate_content_stream(**request))[-1].function_calls[0].name


print(json.dumps([name for sdk in (anthropic_messages, openai_responses, openai_chat, gemini) for name in sdk()]))
